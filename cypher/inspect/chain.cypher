// Every version of a memory, newest first, starting from any one of them.
// :param {memory_id: 'paste an id here'}
MATCH (:GraphMem {memory_id: $memory_id})<-[:SUPERSEDES*0..]-(head)
WHERE NOT EXISTS { (head)<-[:SUPERSEDES]-() }
MATCH (head)-[:SUPERSEDES*0..]->(m)
RETURN m.content AS content, m.status AS status, m.valid_from AS valid_from,
  m.valid_until AS valid_until, head([(m)<-[next:SUPERSEDES]-() | next.relation]) AS ended_by,
  m.memory_id AS memory_id
ORDER BY m = head DESC, m.sort_key DESC;
