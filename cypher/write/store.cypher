MERGE (store:GraphMem {key: 'store'})
ON CREATE SET store:Store, store.format_version = $format_version, store.embedder = $embedder,
  store.filtered_index = $filtered_index
RETURN properties(store) AS store
