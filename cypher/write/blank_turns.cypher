// A turn with nothing left keeps its place and its id, so that a replay cannot bring it back.
UNWIND $turns AS row
MATCH (turn:GraphMem {memory_id: row.memory_id})
SET turn += row.properties, turn.blanked = true
REMOVE turn.embedding
WITH turn
CALL (turn) {
  MATCH (chunk)-[:PART_OF]->(turn)
  DETACH DELETE chunk
}
WITH turn, btrim(turn.content, ' \t\r\n') = '' AS empty
SET turn.is_latest = turn.is_latest AND NOT empty,
  turn.status = CASE WHEN empty THEN 'archived' ELSE turn.status END,
  turn.pending_in = CASE
    WHEN empty OR turn.status = 'archived' THEN null
    WHEN turn.memory_id IN $embedded THEN turn.pending_in
    ELSE turn.scope
  END
