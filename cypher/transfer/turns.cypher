// Those of the turns that an earlier import stored.
UNWIND $ids AS id
MATCH (turn:GraphMem {memory_id: id})
WHERE turn.scope = $scope
RETURN id, turn.content AS content, turn.blanked AS blanked, turn.pending_in IS NOT NULL AS pending
