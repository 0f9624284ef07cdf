// The user comes first, so that a user's scopes are found in every app.
CREATE INDEX graphmem_scopes IF NOT EXISTS FOR (s:GraphMem) ON (s.user_id, s.app_id)
