// The memories, and every version that they supersede.
UNWIND $ids AS id
MATCH (:GraphMem {memory_id: id})-[:SUPERSEDES*0..]->(version)
RETURN DISTINCT version.memory_id AS memory_id
