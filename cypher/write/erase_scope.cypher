// Deletes some of a scope's memories with all that hangs on them; once none is left, the scope.
WITH COLLECT {
  MATCH (:GraphMem {key: $scope})<-[:OF]-()<-[:IN]-(m)
  RETURN m LIMIT $count
} AS memories, COLLECT {
  MATCH (:GraphMem {key: $scope})<-[:ERASED_FROM]-(mark:GraphMem)
  RETURN mark LIMIT $count
} AS marks
CALL (memories) {
  UNWIND memories AS m
  MATCH (m)-[:ABOUT|PART_OF|CREATED|RETIRED|CONFIRMED|CONCERNED|PROMPTED_BY]-(attached:GraphMem)
  WITH DISTINCT attached
  DETACH DELETE attached
}
FOREACH (node IN memories + marks | DETACH DELETE node)
WITH size(memories) AS deleted, size(memories) + size(marks) = 0 AS done
CALL (done) {
  MATCH (scope:GraphMem {key: $scope})<-[:OF]-(layer)
  WHERE done
  DETACH DELETE layer, scope
}
RETURN deleted, done
