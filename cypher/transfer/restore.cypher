// Writes a run of an export's records. The scope is already locked, and no edge can leave it.
MATCH (scope:GraphMem {key: $scope})
SET scope.version = $version, scope.arrivals = $arrivals
WITH scope
CALL () {
  MATCH (layer:GraphMem {key: $scope + '/L3_DERIVED'})
  SET layer.ledger = $ledger
}
CALL (scope) {
  UNWIND $erased AS row
  MERGE (mark:GraphMem {key: $scope + '/erased/' + row.memory_id})
  SET mark:Erased, mark.scope = $scope, mark.length = row.length
  CREATE (mark)-[:ERASED_FROM]->(scope)
}
CALL () {
  UNWIND $memories AS row
  MATCH (layer:GraphMem {key: $scope + '/' + row.properties.layer})
  CREATE (m:GraphMem:Memory)-[:IN]->(layer)
  SET m = row.properties, m:$(layer.name)
  WITH m, row
  UNWIND row.entities AS named
  MERGE (entity:GraphMem {key: named.key})
  ON CREATE SET entity:Entity, entity.name = named.name, entity.scope = $scope
  CREATE (m)-[:ABOUT {is_subject: named.is_subject}]->(entity)
}
CALL () {
  UNWIND $edges AS row
  MATCH (start:GraphMem {memory_id: row.start})
  MATCH (target:GraphMem {memory_id: row.end})
  WHERE start.scope = $scope AND target.scope = $scope
  CREATE (start)-[edge:$(row.type)]->(target)
  SET edge = row.properties
  // A memory belongs to the sessions of its sources.
  WITH start, 'session=' + target.session_id AS facet
  WHERE row.type = 'DERIVED_FROM'
  WITH start, collect(DISTINCT facet) AS facets
  SET start.facets = start.facets + [facet IN facets WHERE NOT facet IN start.facets]
}
CALL () {
  UNWIND $verdicts AS row
  CREATE (verdict:GraphMem:Verdict)
  SET verdict = row.properties, verdict.scope = $scope
  WITH verdict, row
  UNWIND row.links AS link
  MATCH (m:GraphMem {memory_id: link[1]})
  WHERE m.scope = $scope
  CREATE (verdict)-[:$(link[0])]->(m)
}
