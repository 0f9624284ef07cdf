// A version has one successor at most.
MATCH (m:GraphMem)
WHERE m.owner = $owner AND m.sort_key IS NOT NULL AND m.scope = $scope
WITH m, COUNT { (m)<-[:SUPERSEDES]-() } AS successors
WHERE successors > 1
RETURN m.memory_id AS id, toString(successors) + ' versions supersede it' AS detail
