// The scope that holds a memory or a verdict.
CALL () {
  MATCH (node:GraphMem {memory_id: $memory_id}) RETURN node
  UNION
  MATCH (node:GraphMem {verdict_id: $verdict_id}) RETURN node
}
MATCH (scope:GraphMem {key: node.scope})
RETURN scope.app_id AS app_id, scope.user_id AS user_id, scope.agent_id AS agent_id
