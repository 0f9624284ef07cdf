// The user's last 100 verdicts, newest first.
// :param {app_id: 'default', user_id: 'alice'}
MATCH (scope:GraphMem {app_id: $app_id, user_id: $user_id})
MATCH (scope)<-[:OF]-()<-[:IN]-()<-[:CREATED|RETIRED|CONFIRMED]-(verdict)
WITH DISTINCT verdict ORDER BY verdict.at DESC, verdict.position DESC LIMIT 100
RETURN verdict.at AS at, verdict.action AS action, verdict.relation AS relation,
  head([(verdict)-[:CREATED]->(m) | m.content]) AS created,
  [(verdict)-[:RETIRED|CONFIRMED|CONCERNED]->(m) | m.content] AS targets,
  verdict.judge AS judge, verdict.probability AS probability,
  coalesce(verdict.undone, false) AS undone, verdict.verdict_id AS verdict_id;
