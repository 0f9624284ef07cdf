// Deletes memories with their chunks and verdicts, and the entities that nothing else names.
CALL () {
  // A merged version is lost with any of its pieces, so its own turn is judged again.
  UNWIND $judge_again AS id
  MATCH (:GraphMem {memory_id: id})-[cites:DERIVED_FROM]->(turn:L0_RAW)
  WHERE cites.supports AND turn.status = 'current'
  SET turn.status = 'unjudged', turn.pending_in = turn.scope
}
UNWIND $ids AS id
CALL (id) {
  MATCH (m:GraphMem {memory_id: id})
  CALL (m) {
    MATCH (next)-[:FOLLOWS]->(m)-[:FOLLOWS]->(previous)
    CREATE (next)-[:FOLLOWS]->(previous)
  }
  CALL (m) {
    MATCH (m)<-[edge:PART_OF|CREATED|PROMPTED_BY|CONFIRMED|RETIRED]-(dependant)
    WHERE type(edge) <> 'RETIRED' OR (dependant.action = 'DELETE' AND COUNT { (dependant)-[:RETIRED]->() } = 1)
    DETACH DELETE dependant
  }
  WITH m, [(m)-[:ABOUT]->(entity) | entity] AS entities
  DETACH DELETE m
  WITH entities
  UNWIND entities AS entity
  WITH entity WHERE NOT (entity)<-[:ABOUT]-()
  DETACH DELETE entity
}
