// Turns that are stored and wait for distill, in the order that they came.
// :param {app_id: 'default', user_id: 'alice'}
MATCH (scope:GraphMem {app_id: $app_id, user_id: $user_id})
MATCH (turn:GraphMem)
WHERE turn.pending_in = scope.key AND turn.arrival IS NOT NULL
RETURN turn.content AS content, turn.role AS role, turn.memory_at AS said_at,
  turn.session_id AS session_id, scope.agent_id AS agent_id, turn.memory_id AS memory_id
ORDER BY agent_id, turn.arrival;
