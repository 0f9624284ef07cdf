UNWIND $app_ids AS app_id
MATCH (scope:GraphMem {app_id: app_id, user_id: $user_id})
RETURN scope.key AS key, scope {.app_id, .agent_id} AS names
