// Every node of ours has the label GraphMem, so no rule or index touches anyone else's data.
CREATE CONSTRAINT graphmem_key IF NOT EXISTS FOR (n:GraphMem) REQUIRE n.key IS UNIQUE
