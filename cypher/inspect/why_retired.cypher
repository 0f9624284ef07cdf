// Why a memory is no longer current: what replaced it, whose verdict that was, and on what words.
// :param {memory_id: 'paste an id here'}
MATCH (m:GraphMem {memory_id: $memory_id})
OPTIONAL MATCH (m)<-[:SUPERSEDES]-(next)
WITH m, next, CASE
  WHEN m.status = 'archived' THEN coalesce(
    head(COLLECT { MATCH (m)<-[:RETIRED]-(v {action: 'DELETE'}) WHERE v.undone IS NULL RETURN v }),
    head(COLLECT { MATCH (m)<-[:CREATED|CONFIRMED]-(v) WHERE v.undone RETURN v ORDER BY v.at DESC })
  )
  // After a late report or an undo, no one verdict may join the two: take the later one's.
  WHEN next IS NOT NULL THEN head(COLLECT {
    UNWIND [m, next] AS version
    MATCH (version)<-[:CREATED]-(v)
    RETURN v ORDER BY v.at DESC, v.position DESC
  })
END AS verdict
WHERE NOT m.is_latest OR m.valid_until <= datetime()
RETURN m.content AS content, CASE WHEN m.is_latest THEN 'ended' ELSE m.status END AS status,
  m.valid_until AS valid_until, next.content AS successor,
  verdict.action AS action, verdict.relation AS relation, verdict.judge AS judge,
  verdict.probability AS probability, coalesce(verdict.undone, false) AS undone,
  head([(verdict)-[:PROMPTED_BY]->(turn) | turn.content]) AS said, verdict.verdict_id AS verdict_id;
