// Pairs of current memories that cannot both be true.
// :param {app_id: 'default', user_id: 'alice'}
MATCH (scope:GraphMem {app_id: $app_id, user_id: $user_id})
MATCH (scope)<-[:OF]-(layer)
WHERE layer.name <> 'L0_RAW'
MATCH (layer)<-[:IN]-(newer)-[:CONFLICTS_WITH]-(older)
WHERE newer.sort_key > older.sort_key
  AND all(m IN [newer, older] WHERE m.is_latest AND (m.valid_until IS NULL OR m.valid_until > datetime()))
RETURN newer.content AS newer, older.content AS older,
  newer.memory_id AS newer_id, older.memory_id AS older_id;
