// The facts behind a pattern that digest found, each with the turns behind it.
// :param {memory_id: 'paste an id here'}
MATCH (:GraphMem {memory_id: $memory_id})-[:DERIVED_FROM]->(fact)
WHERE NOT fact:L0_RAW
RETURN fact.content AS content, fact.status AS status, fact.memory_at AS said_at,
  COLLECT { MATCH (fact)-[:DERIVED_FROM]->(turn) RETURN turn.content ORDER BY turn.sort_key } AS turns,
  fact.memory_id AS memory_id
ORDER BY fact.sort_key;
