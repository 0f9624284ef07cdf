CALL () {
  MATCH (scope:GraphMem)<-[:OF]-(layer)
  WHERE scope.app_id IS NOT NULL AND scope.user_id IS NOT NULL
  RETURN count(DISTINCT scope) AS scopes, sum(COUNT { (layer)<-[:IN]-() }) AS memories
}
RETURN scopes, memories,
  COUNT { (turn:GraphMem) WHERE turn.pending_in IS NOT NULL AND turn.arrival IS NOT NULL } AS pending
