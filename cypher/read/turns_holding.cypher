// Turns that these facts cite, and those of `$echoes`: pairs of a turn's id and a statement.
CALL () {
  UNWIND $facts AS id
  MATCH (:GraphMem {memory_id: id})-[cites:DERIVED_FROM]->(turn:L0_RAW)
  RETURN turn, cites.span AS span, null AS statement
  UNION ALL
  UNWIND $echoes AS echo
  MATCH (turn:GraphMem {memory_id: echo[0]})
  RETURN turn, null AS span, echo[1] AS statement
}
WITH turn, collect(span) AS spans, collect(statement) AS echoed
RETURN turn.memory_id AS memory_id, turn.content AS content, turn.role AS role,
  turn.speaker AS speaker, toString(turn.memory_at) AS at, spans, echoed
