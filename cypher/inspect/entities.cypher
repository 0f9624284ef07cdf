// The people, places and things that current memories name, the most named first.
// :param {app_id: 'default', user_id: 'alice'}
MATCH (scope:GraphMem {app_id: $app_id, user_id: $user_id})
MATCH (scope)<-[:OF]-(layer)
WHERE layer.name <> 'L0_RAW'
MATCH (layer)<-[:IN]-(m)-[:ABOUT]->(entity)
WHERE m.is_latest AND (m.valid_until IS NULL OR m.valid_until > datetime())
WITH entity, m ORDER BY m.sort_key DESC
RETURN entity.name AS name, count(m) AS memories, head(collect(m.content)) AS latest
ORDER BY memories DESC, name;
