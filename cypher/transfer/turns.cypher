// Those of the turns that an earlier import stored.
UNWIND $ids AS id
MATCH (turn:GraphMem {memory_id: id})
WHERE turn.scope = $scope
RETURN id, turn.content AS content, turn.blanked AS blanked, size(turn.content) AS length,
  turn.pending_in IS NOT NULL AS pending
UNION ALL
UNWIND $ids AS id
MATCH (mark:GraphMem {key: $scope + '/erased/' + id})
RETURN id, null AS content, true AS blanked, mark.length AS length, false AS pending
