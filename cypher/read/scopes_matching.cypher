// Scopes with their sizes. A null parameter matches any value. Only without a user does it read every scope.
CALL () {
  MATCH (scope:GraphMem {user_id: $user_id}) WHERE scope.app_id IS NOT NULL
  RETURN scope
  UNION ALL
  UNWIND CASE WHEN $user_id IS NULL THEN [1] ELSE [] END AS _
  CALL () { MATCH (scope:GraphMem) WHERE scope.user_id IS NOT NULL AND scope.app_id IS NOT NULL RETURN scope }
  RETURN scope
}
WITH scope
WHERE scope.app_id = coalesce($app_id, scope.app_id) AND scope.agent_id = coalesce($agent_id, scope.agent_id)
RETURN scope.app_id AS app_id, scope.user_id AS user_id, scope.agent_id AS agent_id,
  reduce(total = 0, size IN [(scope)<-[:OF]-(layer) | COUNT { (layer)<-[:IN]-() }] | total + size) AS memory_count,
  COUNT { (turn:GraphMem) WHERE turn.pending_in = scope.key AND turn.arrival IS NOT NULL } AS pending
ORDER BY app_id, user_id, agent_id
