// Every scope, or those of one app or agent.
MATCH (scope:GraphMem)
WHERE scope.app_id IS NOT NULL AND scope.user_id IS NOT NULL
  AND ($app_id IS NULL OR scope.app_id = $app_id) AND ($agent_id IS NULL OR scope.agent_id = $agent_id)
RETURN scope.app_id AS app_id, scope.user_id AS user_id, scope.agent_id AS agent_id
ORDER BY app_id, user_id, agent_id
