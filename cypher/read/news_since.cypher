// Those of the memories that were added, repeated or restored since a verdict, or may have been.
MATCH (since:GraphMem {verdict_id: $verdict_id})
UNWIND $ids AS id
MATCH (m:GraphMem {memory_id: id})
WHERE EXISTS { (m)<--(verdict:Verdict) WHERE verdict.at >= since.at OR verdict.undone }
RETURN id AS memory_id
