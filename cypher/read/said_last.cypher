// The same speaker's previous turn, and the facts that cite it.
MATCH (turn:GraphMem {memory_id: $turn_id})
WITH head(COLLECT {
  MATCH (turn)-[:FOLLOWS*1..8]->(earlier)
  WHERE earlier.role = 'user' AND coalesce(earlier.speaker, '') = coalesce(turn.speaker, '')
  RETURN earlier ORDER BY earlier.slot DESC LIMIT 1
}) AS previous
RETURN previous.memory_id AS turn_id,
  coalesce([(previous)<-[:DERIVED_FROM]-(fact) | fact.memory_id], []) AS facts
