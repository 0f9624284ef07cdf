// Every fact cites a turn, and unless it is archived, a turn supports it.
MATCH (m:GraphMem)
WHERE m.owner = $owner AND m.sort_key IS NOT NULL AND m.scope = $scope AND (m:L1_FACT OR m:L2_PROFILE)
  AND NOT EXISTS { (m)-[cites:DERIVED_FROM]->(:L0_RAW) WHERE cites.supports OR m.status = 'archived' }
RETURN m.memory_id AS id, 'no turn supports it' AS detail
