// What may hold these facts' words: versions that they were merged into, and derived memories.
UNWIND $ids AS id
MATCH (:GraphMem {memory_id: id})<-[:SUPERSEDES*0.. {relation: 'MERGE'}]-(whole)
UNWIND [whole] + [(whole)<-[:DERIVED_FROM]-(pattern) | pattern] AS quoting
RETURN DISTINCT quoting.memory_id AS memory_id
