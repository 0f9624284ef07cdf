// No edge joins two scopes. An edge to a node that is not ours is its owner's business.
MATCH (m:GraphMem)
WHERE m.owner = $owner AND m.sort_key IS NOT NULL AND m.scope = $scope
MATCH (m)-[edge]-(other:GraphMem)
WHERE coalesce(other.scope, other.key, '') <> $scope
RETURN m.memory_id AS id, 'its ' + type(edge) + ' edge leads to ' +
  coalesce(other.memory_id, other.verdict_id, other.key, 'a node') + ' in another scope' AS detail
