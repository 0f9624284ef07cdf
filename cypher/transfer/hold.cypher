// Keeps writers out of the scope until the transaction ends, and says how it stands.
MATCH (store:GraphMem {key: 'store'})
OPTIONAL MATCH (scope:GraphMem {key: $scope})
SET scope.locked = true
REMOVE scope.locked
WITH store, scope
OPTIONAL MATCH (scope)<-[:OF]-(layer:GraphMem)
RETURN properties(store) AS store, scope.version AS version, scope.arrivals AS arrivals,
  max(layer.ledger) AS ledger, sum(COUNT { (layer)<-[:IN]-(:GraphMem) }) AS memories
