// Locks the scope, and returns its version and how many writers are queued ahead of this one.
// A place in the queue is 'writer/milliseconds', the time at which it lapses.
MATCH (store:GraphMem {key: 'store'})
OPTIONAL MATCH (scope:GraphMem {key: $scope})
SET scope.locked = true
REMOVE scope.locked
WITH store, scope, datetime.realtime().epochMillis AS now
WITH store, scope, $writer + '/' + toString(now + toInteger(1000 * $seconds)) AS place,
  [held IN coalesce(scope.queue, []) WHERE held STARTS WITH $writer OR toInteger(split(held, '/')[1]) > now] AS live
WITH store, scope, [held IN live | CASE WHEN held STARTS WITH $writer THEN place ELSE held END]
  + CASE WHEN any(held IN live WHERE held STARTS WITH $writer) THEN [] ELSE [place] END AS queue, place
FOREACH (_ IN CASE WHEN $join THEN [1] ELSE [] END | SET scope.queue = queue)
RETURN properties(store) AS store, scope.version AS version,
  head([index IN range(0, size(queue) - 1) WHERE queue[index] = place]) AS ahead
