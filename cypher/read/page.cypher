// Ids, newest first, from just past the cursor.
UNWIND $only.owners AS owner
UNWIND $page.layers AS layer
WITH DISTINCT owner, layer
CALL (owner, layer) {
  MATCH (m:GraphMem)
  USING INDEX m:GraphMem(owner, layer, sort_key)
  WHERE m.owner = owner AND m.layer = layer AND $page.after <= m.sort_key < $page.before
    AND ($page.history OR (m.is_latest AND (m.valid_until IS NULL OR m.valid_until > $page.at OR m.kind = 'intention')))
    AND all(some IN $only.facets WHERE any(facet IN some WHERE facet IN m.facets))
  RETURN m ORDER BY m.owner DESC, m.layer DESC, m.sort_key DESC LIMIT $page.count
}
RETURN m.memory_id AS memory_id, m.sort_key AS sort_key ORDER BY sort_key DESC LIMIT $page.count
