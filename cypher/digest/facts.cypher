// What mining needs of each fact. Times are Unix milliseconds.
UNWIND $ids AS id
MATCH (fact:GraphMem {memory_id: id})
WHERE fact.status <> 'archived'
OPTIONAL MATCH (fact)<-[superseded:SUPERSEDES]-(successor)
RETURN collect([
  id, fact.content, fact.statement, fact.kind, fact.speaker,
  successor.memory_id, superseded.relation,
  [fact.valid_from.epochMillis, fact.valid_until.epochMillis, fact.event_from.epochMillis, fact.event_until.epochMillis],
  [(fact)-[:ABOUT]->(entity) | entity.name],
  [(fact)-[:CONFLICTS_WITH]-(rival) | rival.memory_id],
  [(fact)-[:DERIVED_FROM]->(turn) WHERE turn.status <> 'archived' | [turn.memory_at.epochMillis, turn.memory_id]]
]) AS facts
