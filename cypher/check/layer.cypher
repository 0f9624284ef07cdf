// A memory is IN one Layer: the one that its label and its properties name.
MATCH (m:GraphMem)
WHERE m.owner = $owner AND m.sort_key IS NOT NULL AND m.scope = $scope
WITH m, [(m)-[:IN]->(layer) | layer.key] AS layers
WHERE layers <> [$scope + '/' + m.layer] OR NOT coalesce(m.layer, '') IN labels(m)
RETURN m.memory_id AS id, 'it is not labelled with, and IN, exactly its own layer' AS detail
