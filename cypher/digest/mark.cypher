// Notes what was digested, so that the next run can tell that nothing is new.
MATCH (layer:GraphMem {key: $scope + '/L3_DERIVED'})
SET layer.digested = $digested
