// Keeps writers out until the transaction ends. One order for all, so that holders cannot deadlock.
UNWIND $app_ids AS app_id
MATCH (scope:GraphMem {app_id: app_id, user_id: $user_id})
WITH scope ORDER BY scope.key
SET scope.locked = true
REMOVE scope.locked
