UNWIND $ids AS id
MATCH (fact:GraphMem {memory_id: id})
WHERE fact.embedding IS NOT NULL
RETURN id AS memory_id, fact.embedding AS vector
