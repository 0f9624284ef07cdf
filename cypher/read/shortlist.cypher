// For each candidate, open facts that share its words or its entities, with their similarity.
UNWIND $candidates AS candidate
RETURN COLLECT {
  CALL (candidate) {
    CALL db.index.fulltext.queryNodes('graphmem_keywords', candidate.keywords, {limit: 12 * $count})
    YIELD node AS m
    WHERE m.open_until >= $open_at AND m.scope = $scope
    RETURN m LIMIT $count
    UNION
    UNWIND candidate.entities AS key
    MATCH (entity:GraphMem {key: key})
    CALL (entity) {
      MATCH (entity)<-[:ABOUT]-(m)
      WHERE m.open_until >= $open_at
      RETURN m LIMIT $count
    }
    RETURN m
  }
  RETURN [m.memory_id, vector.similarity.cosine(m.embedding, candidate.vector)]
} AS found
