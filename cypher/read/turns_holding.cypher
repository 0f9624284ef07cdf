// Turns that these facts cite, and turns of the assistant or a tool that may echo them.
CALL () {
  UNWIND $facts AS id
  MATCH (:GraphMem {memory_id: id})-[cites:DERIVED_FROM]->(turn:L0_RAW)
  RETURN turn, cites.span AS span, null AS statement
  UNION ALL
  UNWIND $echoes AS echo
  CALL db.index.fulltext.queryNodes('graphmem_keywords', echo.keywords) YIELD node AS turn
  WHERE turn:L0_RAW AND turn.role <> 'user' AND turn.scope = $scope
  RETURN turn, null AS span, echo.statement AS statement
}
WITH turn, collect(span) AS spans, collect(statement) AS echoed
RETURN turn.memory_id AS memory_id, turn.content AS content, turn.role AS role,
  turn.speaker AS speaker, toString(turn.memory_at) AS at, spans, echoed
