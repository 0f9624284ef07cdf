// Turns that these facts cite, with the spans cited, and the turns of `$echoing`.
CALL () {
  UNWIND $facts AS id
  MATCH (:GraphMem {memory_id: id})-[cites:DERIVED_FROM]->(turn:L0_RAW)
  RETURN turn, cites.span AS span
  UNION ALL
  UNWIND $echoing AS id
  MATCH (turn:GraphMem {memory_id: id})
  RETURN turn, null AS span
}
WITH turn, collect(span) AS spans
RETURN turn.memory_id AS memory_id, turn.content AS content, turn.role AS role,
  turn.speaker AS speaker, toString(turn.memory_at) AS at, spans
