// As the timeline, a layer at a time, so that listing facts passes over no turns.
CREATE INDEX graphmem_layers IF NOT EXISTS FOR (m:GraphMem) ON (m.owner, m.layer, m.sort_key)
