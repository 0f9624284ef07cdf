// Memories with everything that a caller sees of them: chains, sources, conflicts and exceptions.
// A turn brings along its facts that are no longer current, whose words a search must cut,
// and any fact that says all that it says.
WITH COLLECT { UNWIND $want.ids AS id MATCH (m:GraphMem {memory_id: id}) RETURN m } AS asked
WITH asked, [m IN asked WHERE NOT m:L0_RAW] + COLLECT {
  UNWIND asked AS turn
  WITH turn WHERE $want.for_search AND turn:L0_RAW
  UNWIND CASE WHEN turn.role = 'user' THEN [turn] ELSE COLLECT {
    MATCH (turn)-[:FOLLOWS*1..200]->(said) WHERE said.role = 'user' RETURN said LIMIT 1
  } END AS said
  MATCH (said)<-[cites:DERIVED_FROM]-(fact)
  WHERE NOT fact.is_latest OR fact.valid_until IS NOT NULL
    OR (said = turn AND cites.span[1] - cites.span[0] >= size(turn.content) - 1)
  RETURN fact
} AS facts
WITH asked, COLLECT {
  UNWIND facts AS fact
  MATCH (fact)<-[:SUPERSEDES*0..]-(head)
  WHERE NOT (head)<-[:SUPERSEDES]-()
  WITH head, collect(fact) AS members
  MATCH path = (head)-[:SUPERSEDES*0..]->(version)
  WHERE length(path) < $want.versions OR version IN members
    OR version.valid_from <= $only.window.as_of < version.valid_until
  UNWIND [[version, head.memory_id]] + COLLECT {
    MATCH (version)-[:CONFLICTS_WITH]-(rival) WHERE rival.is_latest RETURN [rival, null] AS linked
    UNION ALL
    MATCH (version)<-[:EXCEPTION_TO]-(exception)
    WHERE $want.for_search AND exception.is_latest AND exception.valid_until > datetime($want.at)
    RETURN [exception, null] AS linked
  } AS entry
  WITH entry[0] AS fact, max(entry[1]) AS head
  RETURN {node: fact, head: head, sources: COLLECT {
    MATCH (fact)-[:DERIVED_FROM*1..2]->(source:L0_RAW)
    WITH DISTINCT source LIMIT 10 * $want.sources
    RETURN source
    ORDER BY vector.similarity.cosine(source.embedding, $vector) DESC, source.sort_key
    LIMIT $want.sources
  }}
} AS families
CALL (asked, families) {
  UNWIND families AS family
  RETURN family.node AS m, [
    family.head,
    [source IN family.sources | source.memory_id],
    COLLECT { WITH family.node AS fact MATCH (fact)-[:CONFLICTS_WITH]-(rival) RETURN rival.memory_id },
    COLLECT { WITH family.node AS fact MATCH (fact)-[:EXCEPTION_TO]->(baseline) RETURN baseline.memory_id },
    COLLECT { WITH family.node AS fact MATCH (fact)<-[:SUPERSEDES]-(next) RETURN next.memory_id }
  ] AS links
  UNION ALL
  UNWIND [m IN asked WHERE m:L0_RAW] + COLLECT { UNWIND families AS family UNWIND family.sources AS s RETURN s } AS m
  WITH DISTINCT m, m IN asked AS is_asked
  RETURN m, CASE WHEN is_asked THEN COLLECT {
    MATCH (m)<-[cites:DERIVED_FROM]-(fact) RETURN [fact.memory_id, cites.span]
  } ELSE [] END AS links
}
WITH collect(DISTINCT m.scope) AS keys, collect([
  m.memory_id, m.content, m.layer, m.kind, m.status, m.scope, m.session_id, m.message_id, m.role,
  m.speaker, m.metadata, m.sort_key, toString(m.memory_at),
  CASE WHEN m:L0_RAW THEN null ELSE
    [toString(m.valid_from), toString(m.valid_until), toString(m.event_from), toString(m.event_until),
      toString(m.ends_at)]
  END,
  CASE WHEN $want.filtered THEN
    m.status <> 'archived' AND all(some IN $only.facets WHERE any(facet IN some WHERE facet IN m.facets))
    AND ($only.window IS NULL OR ($only.window.since <= m.memory_at < $only.window.until AND m.valid_from <= $only.window.as_of))
  ELSE true END,
  links
]) AS rows
RETURN rows, COLLECT {
  UNWIND keys AS key
  MATCH (scope:GraphMem {key: key})
  RETURN [key, scope.app_id, scope.user_id, scope.agent_id]
} AS scopes
