// The user's current profile, newest first.
// :param {app_id: 'default', user_id: 'alice'}
MATCH (scope:GraphMem {app_id: $app_id, user_id: $user_id})
MATCH (:GraphMem {key: scope.key + '/L2_PROFILE'})<-[:IN]-(m)
WHERE m.is_latest AND (m.valid_until IS NULL OR m.valid_until > datetime())
RETURN m.content AS content, m.valid_from AS valid_from, m.valid_until AS valid_until,
  scope.agent_id AS agent_id, m.memory_id AS memory_id
ORDER BY m.sort_key DESC;
