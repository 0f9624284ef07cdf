// As nearest_filtered, where the index can only rank every user's memories together.
UNWIND $vectors AS vector
CALL (vector) {
  CALL db.index.vector.queryNodes('graphmem_vectors', $fetch, vector) YIELD node, score
  WITH CASE WHEN node:Chunk THEN head([(node)-[:PART_OF]->(turn) | turn]) ELSE node END AS m,
    max(score) AS score, count(*) AS chunks
  ORDER BY score DESC
  RETURN sum(chunks) AS fetched, collect(CASE WHEN
    m.owner IN $only.owners AND ($only.open_at IS NULL OR m.open_until >= $only.open_at) AND
    m.status <> 'archived' AND all(some IN $only.facets WHERE any(facet IN some WHERE facet IN m.facets))
    AND ($only.window IS NULL OR ($only.window.since <= m.memory_at < $only.window.until AND m.valid_from <= $only.window.as_of))
  THEN [m.memory_id, score] END)[..$count] AS found
}
RETURN fetched, found
