// A current pattern has evidence, and none of it is retired.
MATCH (m:GraphMem)
WHERE m.owner = $owner AND m.sort_key IS NOT NULL AND m.scope = $scope AND m:L3_DERIVED
WITH m, head(COLLECT {
  MATCH (m)-[rests:DERIVED_FROM]->(fact)
  WHERE m.is_latest AND (fact.status = 'archived' OR (rests.supports AND NOT fact.is_latest))
  RETURN fact
}) AS retired
WHERE retired IS NOT NULL OR NOT EXISTS { (m)-[:DERIVED_FROM]->() }
RETURN m.memory_id AS id,
  coalesce('it rests on ' + retired.memory_id + ', which is ' + retired.status, 'it has no evidence') AS detail
