MATCH (store:GraphMem {key: 'store'})
RETURN properties(store) AS store
