// Gathers what a search ranks: the seeds that the indexes found, and what lies around them.
// Expansion never passes through a Layer, a Scope or the speaker.
UNWIND $search.seeds AS ids
WITH COLLECT { UNWIND ids AS id MATCH (m:GraphMem {memory_id: id}) RETURN m } AS found
// A pattern comes along, but takes no place from what was said.
WITH collect([m IN found WHERE NOT m:L3_DERIVED][..$search.count]) AS seeds,
  collect([m IN found[..$search.count] WHERE m:L3_DERIVED]) AS patterns
// From the best facts, follow each entity to the facts that it is the subject of.
WITH seeds, patterns, COLLECT {
  UNWIND seeds[0][..$search.hop_seeds] + seeds[1][..$search.hop_seeds] AS seed
  WITH DISTINCT seed WHERE NOT seed:L0_RAW
  MATCH (seed)<-[:SUPERSEDES*0..8]-(start)
  WHERE start.is_latest
  MATCH (start) (
    (parent)-[via:ABOUT]->(entity)<-[named:ABOUT]-(child)
    WHERE COUNT { (entity)<-[:ABOUT]-() } <= $search.max_degree AND named.is_subject AND child.is_latest
      AND NOT child:L3_DERIVED AND (NOT via.is_subject OR COUNT { (parent)-[:ABOUT]->() } = 1)
  ){1,3} (last)
  WITH seed, parent, last LIMIT $search.max_hops
  RETURN [CASE size(parent) WHEN 1 THEN seed ELSE parent[-1] END, last]
} AS hops
CALL (seeds, patterns, hops) {
  UNWIND patterns + [[hop IN hops | hop[1]]] AS some
  UNWIND some AS m
  RETURN m
  UNION
  UNWIND seeds AS some
  UNWIND range(0, size(some) - 1) AS place
  WITH some[place] AS seed, min(place) AS place
  UNWIND CASE WHEN seed:L0_RAW THEN [seed] ELSE [seed] + COLLECT {
    MATCH (seed)-[:DERIVED_FROM]->(source:L0_RAW) RETURN source LIMIT 2
  } END AS found
  WITH found, min(place) < $search.with_neighbours AS reach
  UNWIND CASE WHEN reach AND found:L0_RAW THEN [(found)-[:FOLLOWS*0..2]-(m) | m] ELSE [found] END AS m
  RETURN m
}
WITH hops, m, m IN seeds[0] AS scored
WHERE CASE WHEN $search.filtered THEN
    m.status <> 'archived' AND all(some IN $only.facets WHERE any(facet IN some WHERE facet IN m.facets))
    AND ($only.window IS NULL OR ($only.window.since <= m.memory_at < $only.window.until AND m.valid_from <= $only.window.as_of))
  ELSE true END
WITH hops, collect([
  m.memory_id, m.cues, m.keywords, m.speaker, m.session_id = '',
  coalesce(CASE WHEN m:L3_DERIVED THEN m.kind END, ''),
  // Reading a vector costs more than all the rest, and the index has scored its own finds.
  CASE WHEN NOT scored THEN vector.similarity.cosine(m.embedding, $vector) END,
  CASE WHEN m:L0_RAW THEN m.slot ELSE COLLECT {
    MATCH (m)-[:DERIVED_FROM]->(source:L0_RAW) RETURN source.slot LIMIT 2
  } END
]) AS rows
MATCH (store:GraphMem {key: 'store'})
RETURN rows, [hop IN hops | [hop[0].memory_id, hop[1].memory_id]] AS hops, properties(store) AS store
