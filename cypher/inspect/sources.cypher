// The words that a fact came from, oldest first.
// :param {memory_id: 'paste an id here'}
MATCH (:GraphMem {memory_id: $memory_id})-[cites:DERIVED_FROM]->(turn:L0_RAW)
RETURN substring(turn.content, cites.span[0], cites.span[1] - cites.span[0]) AS words,
  cites.supports AS supports, turn.memory_at AS said_at, turn.session_id AS session_id,
  turn.memory_id AS turn_id
ORDER BY turn.sort_key;
