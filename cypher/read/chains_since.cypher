// The versions in these memories' chains that had not ended by a time.
UNWIND $ids AS id
MATCH (:GraphMem {memory_id: id})<-[:SUPERSEDES*0..]-(head)
WHERE NOT (head)<-[:SUPERSEDES]-()
WITH DISTINCT head
MATCH (head) (()-[:SUPERSEDES]->(older) WHERE older.valid_until >= $open_at)* (version)
RETURN version.memory_id AS memory_id
