// `pending_in` holds the scope's key until the turn is judged.
CREATE INDEX graphmem_pending IF NOT EXISTS FOR (t:GraphMem) ON (t.pending_in, t.arrival)
