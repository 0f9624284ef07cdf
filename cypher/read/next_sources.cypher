// The facts that lose their first source with these turns, or with one span of them, and the
// source that is then first, if there is one.
UNWIND $turn_ids AS id
MATCH (:GraphMem {memory_id: id})<-[:DERIVED_FROM]-(fact)
WITH DISTINCT fact WHERE NOT fact:L3_DERIVED
WITH fact, COLLECT {
  MATCH (fact)-[cites:DERIVED_FROM]->(turn) WHERE cites.supports
  RETURN {
    lost: turn.memory_id IN $turn_ids AND coalesce(cites.span = $span, true),
    at: toString(turn.memory_at), turn_key: turn.sort_key, start: cites.span[0]
  } ORDER BY turn.sort_key, cites.span[0]
} AS sources
WHERE sources[0].lost
RETURN fact.memory_id AS memory_id, head([source IN sources WHERE NOT source.lost]) AS next
