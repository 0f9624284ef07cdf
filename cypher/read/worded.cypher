// For each Lucene query, its best matches.
UNWIND $queries AS keywords
RETURN COLLECT {
  CALL db.index.fulltext.queryNodes('graphmem_keywords', keywords, {limit: $fetch}) YIELD node AS m
  WHERE m.owner IN $only.owners AND
    m.status <> 'archived' AND all(some IN $only.facets WHERE any(facet IN some WHERE facet IN m.facets))
    AND ($only.window IS NULL OR ($only.window.since <= m.memory_at < $only.window.until AND m.valid_from <= $only.window.as_of))
  RETURN m.memory_id LIMIT $count
} AS found
