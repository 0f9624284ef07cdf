// Which of these ids the store holds, and where.
UNWIND $ids AS id
CALL (id) {
  MATCH (n:GraphMem {memory_id: id}) RETURN n
  UNION ALL
  MATCH (n:GraphMem {verdict_id: id}) RETURN n
}
RETURN id, n.scope AS scope, coalesce(n.undone, false) AS undone
