// No version supersedes itself. To stay linear, search only from forks and from what no head reaches.
MATCH (m:GraphMem)
WHERE m.owner = $owner AND m.sort_key IS NOT NULL AND m.scope = $scope AND EXISTS { (m)-[:SUPERSEDES]->() }
WITH m, COUNT { (m)<-[:SUPERSEDES]-() } AS successors
UNWIND CASE successors WHEN 0 THEN COLLECT {
  MATCH (m)-[:SUPERSEDES*]->(older) RETURN DISTINCT older
} ELSE [m] END AS version
WITH version, min(successors) = 0 AS reached, max(successors) > 1 AS forked
WHERE forked OR NOT reached
WITH version WHERE EXISTS { (version)-[:SUPERSEDES*]->(version) }
RETURN version.memory_id AS id, 'its chain leads back to it' AS detail
