MATCH (layer:GraphMem {key: $scope + '/L0_RAW'})-[:OF]->(scope)
SET scope.arrivals = scope.arrivals + size($turns)
WITH layer
UNWIND $turns AS row
CALL (layer, row) {
  CREATE (turn:GraphMem:Memory:L0_RAW)-[:IN]->(layer)
  SET turn = row.properties
  WITH turn
  MATCH (previous:GraphMem {memory_id: row.follows})
  CREATE (turn)-[:FOLLOWS]->(previous)
}
