// The ledger holds ids and counts, never text. It is how digest knows that a pattern was erased.
MATCH (layer:GraphMem {key: $scope + '/L3_DERIVED'})
SET layer.ledger = $ledger
