// For each statement, the turns of the assistant or a tool that may echo it.
UNWIND $echoes AS echo
CALL db.index.fulltext.queryNodes('graphmem_keywords', echo.keywords) YIELD node AS turn
WHERE turn:L0_RAW AND turn.role <> 'user' AND turn.scope = $scope
RETURN turn.memory_id AS memory_id, echo.statement AS statement
