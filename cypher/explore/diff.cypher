// What was true at only one of two times, newest first. One that stopped names the version that
// held in its place at the later time, if any did.
UNWIND $only.owners AS owner
UNWIND $layers AS layer
MATCH (m:GraphMem)
USING INDEX m:GraphMem(owner, layer, sort_key)
WHERE m.owner = owner AND m.layer = layer AND m.sort_key IS NOT NULL AND m.status <> 'archived'
  AND all(some IN $only.facets WHERE any(facet IN some WHERE facet IN m.facets))
WITH m,
  m.valid_from <= $since AND (m.valid_until IS NULL OR m.valid_until > $since) AS before,
  m.valid_from <= $until AND (m.valid_until IS NULL OR m.valid_until > $until) AS after
WHERE before <> after
RETURN m.memory_id AS memory_id, before, CASE WHEN before THEN head(COLLECT {
  MATCH (m)<-[:SUPERSEDES*]-(heir)
  WHERE heir.status <> 'archived'
    AND heir.valid_from <= $until AND (heir.valid_until IS NULL OR heir.valid_until > $until)
  RETURN heir.memory_id
}) END AS heir
ORDER BY m.sort_key DESC
