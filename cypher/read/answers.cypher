// For each fact, the turns that answer one in which the user said it, up to the user's next.
UNWIND $ids AS id
MATCH (:GraphMem {memory_id: id})-[:DERIVED_FROM]->(source:L0_RAW {role: 'user'})
MATCH (source) (()<-[:FOLLOWS]-(next) WHERE next.role <> 'user')+ (turn)
RETURN DISTINCT id AS fact_id, turn.memory_id AS memory_id
