// Until `reembed_after` is removed, no client opens or writes the store.
MATCH (store:GraphMem {key: 'store'})
WHERE store.embedder <> $embedder OR store.reembed_after IS NULL
SET store.embedder = $embedder, store.reembed_after = ''
REMOVE store.dimensions, store.unrelated_cosine, store.related_cosine
