// Every app, user and agent, with the number of memories in each layer.
// :param {}
MATCH (scope:GraphMem)
WHERE scope.app_id IS NOT NULL AND scope.user_id IS NOT NULL
MATCH (scope)<-[:OF]-(layer:Layer)
RETURN scope.app_id AS app_id, scope.user_id AS user_id, scope.agent_id AS agent_id,
  layer.name AS layer, COUNT { (layer)<-[:IN]-() } AS memories
ORDER BY app_id, user_id, agent_id, layer;
