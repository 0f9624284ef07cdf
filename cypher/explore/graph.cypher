// A user's memories in the order that they were said, each with its edges, entities and verdicts.
UNWIND $only.owners AS owner
MATCH (m:GraphMem)
USING INDEX m:GraphMem(owner, sort_key)
WHERE m.owner = owner AND m.sort_key IS NOT NULL AND m.layer IS NOT NULL
  AND all(some IN $only.facets WHERE any(facet IN some WHERE facet IN m.facets))
  AND ($only.window IS NULL OR $only.window.since <= m.memory_at < $only.window.until)
WITH m ORDER BY m.sort_key LIMIT $limit
MATCH (scope:GraphMem {key: m.scope})
RETURN m.memory_id AS memory_id,
  m {.content, .layer, .kind, .status, .session_id, .role, .speaker, app_id: scope.app_id, agent_id: scope.agent_id} AS plain,
  [toString(m.memory_at), toString(coalesce(m.valid_from, m.memory_at)), toString(m.valid_until)] AS times,
  m.metadata AS metadata,
  [
    (m)-[edge:SUPERSEDES|DERIVED_FROM|SUPPLEMENTS|EXCEPTION_TO|CONFLICTS_WITH|FOLLOWS]->(other)
    | [other.memory_id, type(edge), properties(edge)]
  ] AS edges,
  [(m)-[:ABOUT]->(entity) | [entity.key, entity.name]] AS entities,
  [
    (m)<-[edge:CREATED|RETIRED|CONFIRMED|CONCERNED|PROMPTED_BY]-(verdict)
    | [verdict.verdict_id, type(edge), verdict.action, verdict.relation, verdict.judge,
       verdict.probability, coalesce(verdict.undone, false)]
  ] AS verdicts
ORDER BY m.sort_key
