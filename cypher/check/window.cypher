// A version ends no sooner than it begins, and no later than its successor begins.
MATCH (m:GraphMem)
WHERE m.owner = $owner AND m.sort_key IS NOT NULL AND m.scope = $scope AND NOT m:L0_RAW
OPTIONAL MATCH (m)<-[:SUPERSEDES]-(next)
WITH m, CASE
  WHEN m.valid_from IS NULL THEN 'it has no valid_from'
  WHEN m.valid_until < m.valid_from THEN 'it ends before it begins'
  WHEN next IS NOT NULL AND m.valid_until IS NULL THEN 'it is superseded, yet never ends'
  WHEN m.valid_until > next.valid_from AND m.valid_until > m.valid_from
    THEN 'it is still valid after its successor ' + next.memory_id + ' begins'
END AS detail
WHERE detail IS NOT NULL
RETURN m.memory_id AS id, detail
