// The current profile, newest first: whether each fact is temporary, and how often it was said.
// One list, which the driver reads several times faster than as many rows.
UNWIND $app_ids AS app_id
MATCH (scope:GraphMem {app_id: app_id, user_id: $user_id})
MATCH (:GraphMem {key: scope.key + '/L2_PROFILE'})<-[:IN]-(m)
WHERE m.is_latest AND (m.valid_until IS NULL OR m.valid_until > $at)
  AND all(some IN $only.facets WHERE any(facet IN some WHERE facet IN m.facets))
WITH m ORDER BY m.sort_key DESC
RETURN collect([m.memory_id, m.content, m.valid_until IS NOT NULL, COUNT { (m)-[:DERIVED_FROM]->() }]) AS facts
