// For each turn, the tool turns between it and the next turn of the user.
UNWIND $ids AS id
MATCH (task:GraphMem {memory_id: id})
RETURN id AS memory_id, COLLECT {
  MATCH (task) (()<-[:FOLLOWS]-(next) WHERE next.role <> 'user')+ (turn)
  WITH turn LIMIT $count
  WITH turn WHERE turn.role = 'tool'
  RETURN turn {.memory_id, .speaker, content: left(turn.content, 4000)} ORDER BY turn.slot
} AS tools
