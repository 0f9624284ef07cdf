UNWIND $turn_ids AS id
MATCH (:GraphMem {memory_id: id})<-[:DERIVED_FROM]-(fact)
RETURN DISTINCT fact.memory_id AS memory_id
