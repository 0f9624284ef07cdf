MATCH (turn:GraphMem)
WHERE turn.pending_in = $scope AND turn.arrival IS NOT NULL
RETURN turn.memory_id AS memory_id ORDER BY turn.arrival
