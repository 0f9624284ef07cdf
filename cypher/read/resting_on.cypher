// The facts that no other turn supports, and the procedures that quote these.
UNWIND $turn_ids AS id
MATCH (turn:GraphMem {memory_id: id})
WHERE turn:L0_RAW
MATCH (turn)<-[cites:DERIVED_FROM]-(fact)
WHERE cites.supports
WITH fact, count(cites) AS lost
WHERE fact.kind = 'procedure' OR lost >= COUNT { (fact)-[other:DERIVED_FROM]->(source) WHERE other.supports AND (source.status <> 'archived' OR source.memory_id IN $turn_ids) }
RETURN fact.memory_id AS memory_id
