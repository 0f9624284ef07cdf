// A scope's facts that are not archived, oldest first.
UNWIND ['/L1_FACT', '/L2_PROFILE'] AS name
MATCH (:GraphMem {key: $scope + name})<-[:IN]-(fact)
WHERE fact.status <> 'archived'
WITH fact ORDER BY fact.sort_key
RETURN collect(fact.memory_id) AS ids
