// Deletes memories with their chunks and verdicts, and the entities that nothing else names.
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
