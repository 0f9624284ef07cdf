// A memory and what is linked to it, as paths: Neo4j Browser draws them.
// :param {memory_id: 'paste an id here'}
MATCH path = (:GraphMem {memory_id: $memory_id})-[edge]-(:GraphMem)
WHERE type(edge) <> 'IN'
RETURN path LIMIT 300;
