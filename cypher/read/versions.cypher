// What the write path needs to know about each memory.
UNWIND $ids AS id
MATCH (m:GraphMem {memory_id: id})
OPTIONAL MATCH (m)<-[superseded:SUPERSEDES]-(successor)
WITH id, m, superseded, successor, COLLECT {
  MATCH (m)-[cites:DERIVED_FROM]->(turn) WHERE cites.supports
  RETURN DISTINCT turn.memory_at AS time ORDER BY time
} AS said
RETURN {
  memory_id: id,
  plain: m {
    .content, .kind, .layer, .speaker, .session_id, .metadata, .sort_key,
    statement: coalesce(m.statement, m.content), archived: m.status = 'archived',
    successor: successor.memory_id, relation: superseded.relation
  },
  times: {
    memory_at: toString(m.memory_at), valid_from: toString(m.valid_from),
    valid_until: toString(m.valid_until), ends_at: toString(m.ends_at),
    event_from: toString(m.event_from), event_until: toString(m.event_until)
  },
  entities: [(m)-[:ABOUT]->(entity) | entity.name],
  predecessors: [(m)-[:SUPERSEDES]->(old) | old.memory_id],
  conflicts: [(m)-[:CONFLICTS_WITH]-(rival) WHERE rival.is_latest | rival.memory_id],
  said_again: [time IN said WHERE time > $said_after OR time = said[-1] | toString(time)]
} AS version
