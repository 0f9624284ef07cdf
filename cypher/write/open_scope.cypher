// Creates the scope if need be and locks it, then says where a session's next turns go.
MERGE (scope:GraphMem {key: $scope.key})
ON CREATE SET scope:Scope, scope += $scope, scope.version = randomUUID(), scope.arrivals = 0
SET scope.locked = true
REMOVE scope.locked
WITH scope
CALL (scope) {
  WITH scope WHERE NOT (scope)<-[:OF]-()
  UNWIND $layers AS name
  CREATE (:GraphMem:Layer {key: scope.key + '/' + name, name: name, scope: scope.key})-[:OF]->(scope)
}
MATCH (store:GraphMem {key: 'store'})
RETURN properties(store) AS store, scope.arrivals AS arrivals,
  head(COLLECT {
    MATCH (turn:GraphMem)
    WHERE turn.scope = $scope.key AND $slots.first <= turn.slot <= $slots.last
    RETURN [turn.slot, turn.memory_id] ORDER BY turn.scope DESC, turn.slot DESC LIMIT 1
  }) AS last_turn,
  COLLECT {
    UNWIND $ids AS id
    MATCH (turn:GraphMem {memory_id: id})
    RETURN turn {.memory_id, .content, .blanked, length: size(turn.content), pending: turn.pending_in IS NOT NULL}
  } + COLLECT {
    UNWIND $ids AS id
    MATCH (mark:GraphMem {key: $scope.key + '/erased/' + id})
    RETURN {memory_id: id, blanked: true, length: mark.length, pending: false}
  } AS stored
