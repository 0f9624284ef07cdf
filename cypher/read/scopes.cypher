// A Layer knows its degree, so counting reads no memory.
MATCH (scope:GraphMem)
WHERE scope.app_id IS NOT NULL AND scope.user_id IS NOT NULL AND ($app_id IS NULL OR scope.app_id = $app_id)
WITH scope ORDER BY scope.app_id, scope.user_id, scope.agent_id LIMIT $limit
MATCH (scope)<-[:OF]-(layer)
WITH scope, sum(COUNT { (layer)<-[:IN]-() }) AS memory_count
RETURN scope.app_id AS app_id, scope.user_id AS user_id, scope.agent_id AS agent_id, memory_count
ORDER BY app_id, user_id, agent_id
