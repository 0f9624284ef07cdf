// A turn that was named by a message id or a request id has a version 5 UUID, and could be sent
// again. Its id and its length are kept, so that a replay cannot bring it back.
MATCH (scope:GraphMem {key: $scope})
UNWIND $ids AS id
MATCH (turn:GraphMem {memory_id: id})
WHERE substring(id, 14, 1) = '5'
MERGE (mark:GraphMem {key: $scope + '/erased/' + id})
SET mark:Erased, mark.scope = $scope, mark.length = size(turn.content)
CREATE (mark)-[:ERASED_FROM]->(scope)
