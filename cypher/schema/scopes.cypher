CREATE INDEX graphmem_scopes IF NOT EXISTS FOR (s:GraphMem) ON (s.app_id, s.user_id)
