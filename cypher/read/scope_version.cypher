// No row if writers are queued: then this one has to join them.
MATCH (scope:GraphMem {key: $scope})
WHERE size(coalesce(scope.queue, [])) = 0
RETURN scope.version AS version
