// `is_latest` and `status` agree with each other and with the edges.
MATCH (m:GraphMem)
WHERE m.owner = $owner AND m.sort_key IS NOT NULL AND m.scope = $scope
WITH m, EXISTS { (m)<-[:SUPERSEDES]-() } AS succeeded
WITH m, CASE
  WHEN m.is_latest IS NULL OR NOT coalesce(m.status, '') IN ['current', 'unjudged', 'superseded', 'archived']
    THEN 'it has no is_latest, or no known status'
  WHEN m.is_latest AND succeeded THEN 'it is_latest, yet a version supersedes it'
  WHEN m.status = 'superseded' AND NOT succeeded THEN 'it is superseded, yet by no version'
  WHEN m.is_latest <> (m.status IN ['current', 'unjudged'])
    THEN 'it is ' + m.status + ', yet is_latest is ' + toString(m.is_latest)
END AS detail
WHERE detail IS NOT NULL
RETURN m.memory_id AS id, detail
