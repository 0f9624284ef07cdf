UNWIND $ids AS id
MATCH (m:GraphMem {memory_id: id})
WITH m WHERE m:L0_RAW
RETURN collect(m.memory_id) AS ids
