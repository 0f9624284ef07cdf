// A search can find what is not archived, and `distill` what is not judged.
MATCH (m:GraphMem)
WHERE m.owner = $owner AND m.sort_key IS NOT NULL AND m.scope = $scope AND m.status <> 'archived'
WITH m, CASE
  WHEN m.content IS NULL OR m.keywords IS NULL THEN 'it has no text, or no keywords'
  WHEN m.pending_in IS NOT NULL THEN null
  WHEN m.status = 'unjudged' THEN 'it is unjudged, yet not pending'
  WHEN m.embedding IS NULL THEN 'it has no vector, and is not waiting for one'
END AS detail
WHERE detail IS NOT NULL
RETURN m.memory_id AS id, detail
