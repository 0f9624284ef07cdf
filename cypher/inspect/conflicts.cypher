// Pairs of current memories that cannot both be true.
// :param {app_id: 'default', user_id: 'alice'}
MATCH (scope:GraphMem {app_id: $app_id, user_id: $user_id})
MATCH (scope)<-[:OF]-(layer)
WHERE layer.name <> 'L0_RAW'
MATCH (layer)<-[:IN]-(newer)-[:CONFLICTS_WITH]-(older)
WHERE newer.is_latest AND older.is_latest AND newer.sort_key > older.sort_key
RETURN newer.content AS newer, older.content AS older,
  newer.memory_id AS newer_id, older.memory_id AS older_id;
