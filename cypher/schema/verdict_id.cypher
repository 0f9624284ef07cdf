CREATE CONSTRAINT graphmem_verdict_id IF NOT EXISTS FOR (v:GraphMem) REQUIRE v.verdict_id IS UNIQUE
