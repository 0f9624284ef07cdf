MATCH (:GraphMem {key: $scope})<-[:ERASED_FROM]-(mark:GraphMem)
RETURN split(mark.key, '/')[-1] AS memory_id, mark.length AS length ORDER BY memory_id
