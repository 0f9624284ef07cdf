// A scope's turns of the assistant or a tool, a page at a time.
MATCH (turn:GraphMem)
USING INDEX turn:GraphMem(scope, slot)
WHERE turn.scope = $scope AND turn.slot > $after AND turn.role <> 'user'
RETURN turn.memory_id AS memory_id, turn.content AS content, turn.slot AS slot
ORDER BY turn.scope, turn.slot LIMIT $count
