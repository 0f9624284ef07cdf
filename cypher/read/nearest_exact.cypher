// As nearest_filtered, by scanning the user's memories.
WITH COLLECT {
  MATCH (m:GraphMem)
  WHERE m.owner IN $only.owners AND m.sort_key IS NOT NULL AND ($only.open_at IS NULL OR m.open_until >= $only.open_at) AND
    m.status <> 'archived' AND all(some IN $only.facets WHERE any(facet IN some WHERE facet IN m.facets))
    AND ($only.window IS NULL OR ($only.window.since <= m.memory_at < $only.window.until AND m.valid_from <= $only.window.as_of))
  RETURN m
} AS allowed
UNWIND $vectors AS vector
RETURN COLLECT {
  UNWIND allowed AS m
  UNWIND [m] + [(chunk)-[:PART_OF]->(m) | chunk] AS node
  WITH m, max(vector.similarity.cosine(node.embedding, vector)) AS score
  WHERE score IS NOT NULL
  RETURN [m.memory_id, score] ORDER BY score DESC LIMIT $count
} AS found
