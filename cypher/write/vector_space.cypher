// Records the embedder's size and scale, the first time that it is used.
MATCH (store:GraphMem {key: 'store'})
SET store += CASE WHEN store.dimensions IS NULL AND store.embedder = $embedder THEN $measured ELSE {} END
RETURN store {.*, dimensions: coalesce(store.dimensions, $measured.dimensions)} AS store
