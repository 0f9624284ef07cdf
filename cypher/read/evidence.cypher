MATCH (:GraphMem {memory_id: $memory_id})-[:DERIVED_FROM]->(fact)
WHERE NOT fact:L0_RAW
RETURN fact.memory_id AS memory_id ORDER BY fact.sort_key
