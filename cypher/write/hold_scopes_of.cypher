// As hold_scopes, for the scopes that these memories are in.
UNWIND $ids AS id
MATCH (m:GraphMem {memory_id: id})
WITH DISTINCT m.scope AS key ORDER BY key
MATCH (scope:GraphMem {key: key})
SET scope.locked = true
REMOVE scope.locked
