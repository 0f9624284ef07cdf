// Whatever has lost its scope, or the last memory that it belonged to. It reads the whole store.
MATCH (n:GraphMem)
WHERE NOT (n:Scope OR n:Store)
OPTIONAL MATCH (scope:GraphMem {key: n.scope})
WITH n, scope, CASE
  WHEN n:Memory AND (n.sort_key IS NULL OR coalesce(n.owner <> scope.owner, true))
    THEN 'no scope lists this memory'
  WHEN (n:Layer OR n:Entity OR n:Verdict OR n:Chunk) AND scope IS NULL THEN 'its scope is gone'
  WHEN (n:Entity OR n:Verdict OR n:Chunk) AND NOT EXISTS { (n)--(:Memory) }
    THEN 'no memory is linked to it'
END AS detail
WHERE detail IS NOT NULL
RETURN coalesce(n.memory_id, n.verdict_id, n.key, elementId(n)) AS id, detail,
  scope.app_id AS app_id, scope.user_id AS user_id, scope.agent_id AS agent_id
