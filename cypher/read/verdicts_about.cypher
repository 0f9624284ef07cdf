MATCH (:GraphMem {memory_id: $memory_id})<-[:CREATED|RETIRED|CONFIRMED|CONCERNED|PROMPTED_BY]-(verdict)
WITH DISTINCT verdict ORDER BY verdict.at, verdict.position
RETURN verdict {
  .verdict_id, .action, .relation, .judge, .probability,
  undone: coalesce(verdict.undone, false),
  memory_id: head([(verdict)-[:CREATED]->(m) | m.memory_id]),
  targets: [(verdict)-[:RETIRED|CONFIRMED|CONCERNED]->(m) | m.memory_id]
} AS decision
