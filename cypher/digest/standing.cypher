// How each memory stands now. One that was erased gives no row.
UNWIND $ids AS id
MATCH (m:GraphMem {memory_id: id})
RETURN id AS memory_id, m.status AS status,
  [(m)-[:DERIVED_FROM]->(turn:L0_RAW) WHERE turn.status <> 'archived' | turn.memory_id] AS turns
