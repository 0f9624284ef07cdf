// What the last digest left, and the newest version of each pattern that is live or was deleted.
MATCH (layer:GraphMem {key: $scope + '/L3_DERIVED'})-[:OF]->(scope)
RETURN scope.version AS version, layer.digested AS digested, coalesce(layer.ledger, []) AS ledger,
  COLLECT {
    MATCH (layer)<-[:IN]-(pattern)
    WHERE NOT (pattern)<-[:SUPERSEDES]-()
    WITH pattern, EXISTS {
      MATCH (pattern)<-[:RETIRED]-(verdict) WHERE verdict.action = 'DELETE' AND verdict.undone IS NULL
    } AS deleted
    WHERE pattern.is_latest OR deleted
    RETURN pattern {
      .memory_id, .kind, .speaker, .metadata, .sort_key, .is_latest,
      draft: coalesce(pattern.statement, pattern.content), ends_at: pattern.valid_until.epochMillis,
      evidence: [(pattern)-[:DERIVED_FROM]->(fact) | fact.memory_id]
    } ORDER BY pattern.sort_key
  } AS patterns
