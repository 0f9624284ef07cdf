MATCH (scope:GraphMem {app_id: $app_id, user_id: $user_id})
WHERE $agent_id IS NULL OR scope.agent_id = $agent_id
RETURN scope.app_id AS app_id, scope.user_id AS user_id, scope.agent_id AS agent_id
