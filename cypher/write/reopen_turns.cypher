// A merged version is erased with any of its pieces, so its own turn has to be judged again.
UNWIND $ids AS id
MATCH (:GraphMem {memory_id: id})-[cites:DERIVED_FROM]->(turn:L0_RAW)
WHERE cites.supports AND turn.status = 'current'
SET turn.status = 'unjudged', turn.pending_in = turn.scope
RETURN DISTINCT turn.memory_id AS memory_id
