// Deletes some of a scope's memories with all that hangs on them; once none is left, the scope.
WITH COLLECT {
  MATCH (:GraphMem {key: $scope})<-[:OF]-()<-[:IN]-(m)
  RETURN m LIMIT $count
} AS memories
CALL (memories) {
  UNWIND memories AS m
  MATCH (m)-[:ABOUT|PART_OF|CREATED|RETIRED|CONFIRMED|CONCERNED|PROMPTED_BY]-(attached:GraphMem)
  WITH DISTINCT attached
  DETACH DELETE attached
}
FOREACH (m IN memories | DETACH DELETE m)
WITH size(memories) AS deleted
CALL (deleted) {
  MATCH (scope:GraphMem {key: $scope})<-[:OF]-(layer)
  WHERE deleted = 0
  DETACH DELETE layer, scope
}
RETURN deleted
