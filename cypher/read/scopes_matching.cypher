// In any app, unless one is named. It reads the index of scopes, and no memory.
MATCH (scope:GraphMem)
WHERE scope.app_id IS NOT NULL AND scope.user_id IS NOT NULL
  AND scope.app_id = coalesce($app_id, scope.app_id) AND scope.user_id = coalesce($user_id, scope.user_id)
  AND scope.agent_id = coalesce($agent_id, scope.agent_id)
RETURN scope.app_id AS app_id, scope.user_id AS user_id, scope.agent_id AS agent_id
ORDER BY app_id, user_id, agent_id
