// A scope's memories, oldest first, from just past the cursor. An edge or a verdict comes with the
// last of the memories that it touches, so that nothing refers forward.
MATCH (m:GraphMem)
USING INDEX m:GraphMem(owner, sort_key)
WHERE m.owner = $owner AND m.sort_key >= $after[0] AND [m.sort_key, m.memory_id] > $after
  AND m.scope = $scope
WITH m ORDER BY m.owner, m.sort_key, m.memory_id LIMIT $count
WITH m, [m.sort_key, m.memory_id] AS place
RETURN place,
  m {
    .memory_id, .layer, .kind, .status, .content, .statement, .role, .speaker, .session_id,
    .message_id, .metadata, .sort_key, .arrival, .blanked,
    position: m.slot % $positions,
    pending: m.pending_in IS NOT NULL,
    memory_at: toString(m.memory_at), valid_from: toString(m.valid_from),
    valid_until: toString(m.valid_until), ends_at: toString(m.ends_at),
    event_from: toString(m.event_from), event_until: toString(m.event_until),
    entities: COLLECT {
      MATCH (m)-[about:ABOUT]->(entity:GraphMem)
      RETURN {name: entity.name, is_subject: about.is_subject} ORDER BY entity.name
    }
  } AS memory,
  CASE WHEN NOT EXISTS { (m)<-[:PART_OF]-() } THEN m.embedding END AS vector,
  COLLECT {
    MATCH (m)-[edge]-(other:GraphMem)
    WHERE type(edge) IN $edge_types AND other.scope = $scope AND [other.sort_key, other.memory_id] < place
    RETURN edge {
      .relation, .span, .supports,
      type: type(edge), start: startNode(edge).memory_id, end: endNode(edge).memory_id
    } AS entry ORDER BY other.sort_key, entry.type, entry.span
  } AS edges,
  COLLECT {
    MATCH (m)<--(verdict:Verdict:GraphMem)
    WHERE NOT EXISTS {
      MATCH (verdict)-->(other:GraphMem)
      WHERE other.scope = $scope AND [other.sort_key, other.memory_id] > place
    }
    WITH DISTINCT verdict
    RETURN verdict {
      .verdict_id, .action, .relation, .judge, .probability, .position, .span, .undone,
      at: toString(verdict.at), was_said_at: toString(verdict.was_said_at),
      was_valid_from: toString(verdict.was_valid_from),
      links: COLLECT {
        MATCH (verdict)-[link]->(target:GraphMem)
        WHERE type(link) IN $link_types AND target.scope = $scope
        RETURN [type(link), target.memory_id] AS pair ORDER BY pair
      }
    } AS entry ORDER BY verdict.at, verdict.position
  } AS verdicts
ORDER BY place
