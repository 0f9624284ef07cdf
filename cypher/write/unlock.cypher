// Leaves the queue. A new version tells every other writer that what it read is out of date.
// It names the last 32 writers, so that one whose connection broke can tell if its commit landed.
MATCH (scope:GraphMem {key: $scope})
SET scope.queue = [held IN scope.queue WHERE NOT held STARTS WITH $writer],
  scope.version = CASE WHEN $changed THEN left(left($writer, 8) + scope.version, 256) ELSE scope.version END
