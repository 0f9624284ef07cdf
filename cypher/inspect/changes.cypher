// Each time that one version gave way to another, newest first.
// :param {app_id: 'default', user_id: 'alice'}
MATCH (scope:GraphMem {app_id: $app_id, user_id: $user_id})
MATCH (scope)<-[:OF]-(layer)
WHERE layer.name <> 'L0_RAW'
MATCH (layer)<-[:IN]-(new)-[change:SUPERSEDES]->(old)
RETURN new.valid_from AS at, old.content AS was, change.relation AS relation,
  new.content AS became, new.memory_id AS memory_id
ORDER BY at DESC, old.sort_key DESC;
