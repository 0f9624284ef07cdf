// Leaves the queue. A new version tells every other writer that what it read is out of date.
MATCH (scope:GraphMem {key: $scope})
SET scope.queue = [held IN scope.queue WHERE NOT held STARTS WITH $writer],
  scope.version = CASE WHEN $changed THEN randomUUID() ELSE scope.version END
