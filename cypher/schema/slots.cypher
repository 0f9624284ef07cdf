// Finds the last turn of a session.
CREATE INDEX graphmem_slots IF NOT EXISTS FOR (t:GraphMem) ON (t.scope, t.slot)
