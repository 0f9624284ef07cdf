CREATE CONSTRAINT graphmem_memory_id IF NOT EXISTS FOR (m:GraphMem) REQUIRE m.memory_id IS UNIQUE
