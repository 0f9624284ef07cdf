// A memory holds its first vector; each further one, of a long turn, is a Chunk.
UNWIND $memories AS row
MATCH (m:GraphMem {memory_id: row.memory_id})
CALL db.create.setNodeVectorProperty(m, 'embedding', row.vectors[0])
CALL (m) {
  MATCH (old)-[:PART_OF]->(m)
  DETACH DELETE old
}
UNWIND row.vectors[1..] AS vector
CREATE (chunk:GraphMem:Chunk {scope: m.scope, owner: m.owner, open_until: $never})-[:PART_OF]->(m)
WITH chunk, vector
CALL db.create.setNodeVectorProperty(chunk, 'embedding', vector)
