// The current profile, with how often each fact was said.
UNWIND $app_ids AS app_id
MATCH (scope:GraphMem {app_id: app_id, user_id: $user_id})
MATCH (:GraphMem {key: scope.key + '/L2_PROFILE'})<-[:IN]-(m)
WHERE m.is_latest AND (m.valid_until IS NULL OR m.valid_until > $at)
  AND all(some IN $only.facets WHERE any(facet IN some WHERE facet IN m.facets))
RETURN m.memory_id AS memory_id, m.content AS content, m.valid_until IS NOT NULL AS temporary,
  COUNT { (m)-[:DERIVED_FROM]->() } AS times_said
ORDER BY m.sort_key DESC
