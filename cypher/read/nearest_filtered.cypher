CYPHER 25
// The memories nearest to each vector. A chunk stands for its turn.
UNWIND $vectors AS vector
CALL (vector) {
  UNWIND $only.owners AS owner
  MATCH (node:GraphMem)
  SEARCH node IN (
    VECTOR INDEX graphmem_vectors FOR vector
    WHERE node.owner = owner
    LIMIT $fetch
  ) SCORE AS score
  WITH CASE WHEN node:Chunk THEN head([(node)-[:PART_OF]->(turn) | turn]) ELSE node END AS m,
    max(score) AS score, count(*) AS chunks
  ORDER BY score DESC
  RETURN sum(chunks) AS fetched, collect(CASE WHEN
    m.status <> 'archived' AND all(some IN $only.facets WHERE any(facet IN some WHERE facet IN m.facets))
    AND ($only.window IS NULL OR ($only.window.since <= m.memory_at < $only.window.until AND m.valid_from <= $only.window.as_of))
  THEN [m.memory_id, score] END)[..$count] AS found
}
RETURN fetched, found
