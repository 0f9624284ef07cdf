MATCH (verdict:GraphMem {verdict_id: $verdict_id})
WITH verdict, head([(verdict)-[:PROMPTED_BY]->(turn) | turn]) AS turn
RETURN properties(verdict) AS verdict, turn.memory_id AS turn,
  head([(verdict)-[:CREATED]->(m) | m.memory_id]) AS created,
  [(verdict)-[:RETIRED|CONFIRMED|CONCERNED]->(m) | m.memory_id] AS targets,
  COUNT {
    (verdict)-[:CONFIRMED]->()-[cites:DERIVED_FROM]->(source)
    WHERE cites.supports AND NOT (source = turn AND cites.span = verdict.span)
  } AS other_sources
