// The facts and the profile that were true at one time.
// :param {app_id: 'default', user_id: 'alice', at: '2024-06-01T00:00:00Z'}
MATCH (scope:GraphMem {app_id: $app_id, user_id: $user_id})
UNWIND ['/L1_FACT', '/L2_PROFILE'] AS layer
MATCH (:GraphMem {key: scope.key + layer})<-[:IN]-(m)
// A window includes its start, and not its end.
WHERE m.status <> 'archived' AND m.valid_from <= datetime($at)
  AND (m.valid_until IS NULL OR datetime($at) < m.valid_until)
RETURN m.content AS content, m.layer AS layer, m.valid_from AS valid_from,
  m.valid_until AS valid_until, scope.agent_id AS agent_id, m.memory_id AS memory_id
ORDER BY m.sort_key DESC;
