// For servers that cannot filter inside the index.
CREATE VECTOR INDEX graphmem_vectors IF NOT EXISTS FOR (m:GraphMem) ON m.embedding
OPTIONS {indexConfig: {`vector.similarity_function`: 'cosine'}}
