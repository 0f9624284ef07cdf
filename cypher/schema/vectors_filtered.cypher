CYPHER 25
// Neo4j 2026.02 and later filter inside the index.
// Binary quantisation, the default in 2026.08.1, makes some searches fail or hang after deletes.
CREATE VECTOR INDEX graphmem_vectors IF NOT EXISTS FOR (m:GraphMem) ON m.embedding
WITH [m.owner, m.open_until]
OPTIONS {indexConfig: {`vector.similarity_function`: 'cosine', `vector.quantization.enabled`: false}}
