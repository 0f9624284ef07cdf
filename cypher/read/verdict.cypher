MATCH (verdict:GraphMem {verdict_id: $verdict_id})
RETURN verdict {
    .action, .relation, .span, .undone,
    // Set if a repeat was dated before a fact whose own words say since when it holds.
    stated_start: CASE WHEN verdict.was_valid_from < verdict.was_said_at THEN toString(verdict.was_valid_from) END
  } AS verdict,
  head([(verdict)-[:PROMPTED_BY]->(turn) | turn.memory_id]) AS turn,
  head([(verdict)-[:CREATED]->(m) | m.memory_id]) AS created,
  [(verdict)-[:RETIRED|CONFIRMED|CONCERNED]->(m) | m.memory_id] AS targets
