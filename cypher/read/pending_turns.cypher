// Those of the turns that are not judged yet, each with the turns before it, newest first.
UNWIND $ids AS id
MATCH (turn:GraphMem {memory_id: id})
WHERE turn.pending_in IS NOT NULL
WITH turn ORDER BY turn.arrival
RETURN turn {
  .memory_id, .content, .role, .speaker, .session_id, .metadata, .sort_key,
  at: toString(turn.memory_at),
  embedded: turn.embedding IS NOT NULL,
  cited: [(turn)<-[cites:DERIVED_FROM]-() | cites.span],
  before: COLLECT {
    MATCH (turn)-[:FOLLOWS]->(previous)
    WHERE previous.pending_in IS NULL OR NOT previous.memory_id IN $ids OR previous.arrival < turn.arrival - 1
    MATCH path = (previous)-[:FOLLOWS*0..1]->(earlier)
    WHERE earlier.status <> 'archived'
    RETURN earlier {.content, .role, .speaker, at: toString(earlier.memory_at)} ORDER BY length(path)
  }
} AS turn
