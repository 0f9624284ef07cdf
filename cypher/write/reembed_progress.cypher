MATCH (store:GraphMem {key: 'store', embedder: $embedder})
SET store.reembed_after = $after
RETURN store.embedder AS embedder
