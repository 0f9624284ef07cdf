// Gathers what a search ranks: the seeds that the indexes found, and what lies around them.
// Expansion never passes through a Layer, a Scope or the speaker.
// From the best facts, follow each entity to the facts that it is the subject of.
WITH COLLECT {
  UNWIND $search.leaders AS id
  MATCH (seed:GraphMem {memory_id: id})
  WHERE NOT seed:L0_RAW
  MATCH (seed)<-[:SUPERSEDES*0..8]-(start)
  WHERE start.is_latest
  MATCH (start) (
    (parent)-[via:ABOUT]->(entity)<-[named:ABOUT]-(child)
    WHERE COUNT { (entity)<-[:ABOUT]-() } <= $search.max_degree AND named.is_subject AND child.is_latest
      AND (NOT via.is_subject OR COUNT { (parent)-[:ABOUT]->() } = 1)
  ){1,3} (last)
  WITH seed, parent, last LIMIT $search.max_hops
  RETURN [CASE size(parent) WHEN 1 THEN seed ELSE parent[-1] END, last]
} AS hops
CALL (hops) {
  UNWIND hops AS hop
  RETURN hop[1] AS m
  UNION
  UNWIND keys($search.reach) AS id
  MATCH (seed:GraphMem {memory_id: id})
  UNWIND CASE WHEN seed:L0_RAW THEN [seed] ELSE [seed] + COLLECT {
    MATCH (seed)-[:DERIVED_FROM]->(source:L0_RAW) RETURN source LIMIT 2
  } END AS found
  WITH found, max($search.reach[id]) AS reach
  UNWIND CASE WHEN reach AND found:L0_RAW THEN [(found)-[:FOLLOWS*0..2]-(m) | m] ELSE [found] END AS m
  RETURN m
}
WITH hops, m
WHERE CASE WHEN $search.filtered THEN
    m.status <> 'archived' AND all(some IN $only.facets WHERE any(facet IN some WHERE facet IN m.facets))
    AND ($only.window IS NULL OR ($only.window.since <= m.memory_at < $only.window.until AND m.valid_from <= $only.window.as_of))
  ELSE true END
WITH hops, collect([
  m.memory_id, m.cues, m.keywords, m.speaker, m.session_id = '',
  vector.similarity.cosine(m.embedding, $vector),
  CASE WHEN m:L0_RAW THEN m.slot ELSE COLLECT {
    MATCH (m)-[:DERIVED_FROM]->(source:L0_RAW) RETURN source.slot LIMIT 2
  } END
]) AS rows
MATCH (store:GraphMem {key: 'store'})
RETURN rows, [hop IN hops | [hop[0].memory_id, hop[1].memory_id]] AS hops, properties(store) AS store
