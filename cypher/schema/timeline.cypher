// A user's memories in the order that they were said.
CREATE INDEX graphmem_timeline IF NOT EXISTS FOR (m:GraphMem) ON (m.owner, m.sort_key)
