// Applies a plan. The scope is already locked.
CALL () {
  UNWIND $plan.created AS row
  MATCH (layer:GraphMem {key: $scope + '/' + row.properties.layer})
  CREATE (m:GraphMem:Memory)-[:IN]->(layer)
  SET m = row.properties, m:$(row.properties.layer)
  WITH m, row
  CALL db.create.setNodeVectorProperty(m, 'embedding', row.vector)
  UNWIND row.entities AS named
  MERGE (entity:GraphMem {key: named.key})
  ON CREATE SET entity:Entity, entity.name = named.name, entity.scope = $scope
  CREATE (m)-[:ABOUT {is_subject: named.is_subject}]->(entity)
}
CALL () {
  UNWIND $plan.uncited AS link
  MATCH (:GraphMem {memory_id: link.start})-[cites:DERIVED_FROM]->(:GraphMem {memory_id: link.end})
  WHERE cites.span = link.span
  DELETE cites
}
CALL () {
  UNWIND $plan.links AS link
  MATCH (start:GraphMem {memory_id: link.start})
  MATCH (target:GraphMem {memory_id: link.end})
  CREATE (start)-[edge:$(link.type)]->(target)
  SET edge = link.properties
}
CALL () {
  // With a time, the sources after it move. Without, a merged version cites its piece's sources.
  UNWIND $plan.source_copies AS copy
  CALL (copy) {
    MATCH (heir:GraphMem {memory_id: copy.to})
    MATCH (:GraphMem {memory_id: copy.from})-[cites:DERIVED_FROM]->(turn)
    WHERE copy.after IS NULL OR turn.memory_at > copy.after
    CREATE (heir)-[:DERIVED_FROM {span: cites.span, supports: cites.supports AND copy.after IS NOT NULL}]->(turn)
    WITH cites WHERE copy.after IS NOT NULL
    DELETE cites
  }
}
CALL () {
  UNWIND $plan.changed AS row
  MATCH (m:GraphMem {memory_id: row.memory_id})
  SET m += row.properties
  WITH m, row
  CALL (m) {
    // A turn that is deleted before it is judged becomes no fact, unless it is restored.
    WITH m WHERE m:L0_RAW
    WITH m, m.is_latest AND NOT (m)<-[:PROMPTED_BY]-() AS unjudged
    SET m.pending_in = CASE WHEN unjudged THEN m.scope END,
      m.status = CASE WHEN unjudged THEN 'unjudged' ELSE m.status END
  }
  CALL (m) {
    WITH m WHERE NOT m:L0_RAW
    SET m.facets = [facet IN m.facets WHERE NOT facet STARTS WITH 'session='] + COLLECT {
      MATCH (m)-[:DERIVED_FROM]->(source) RETURN DISTINCT 'session=' + source.session_id
    }
  }
  CALL (m) {
    MATCH (m)<-[old:SUPERSEDES]-()
    DELETE old
  }
  CALL (m, row) {
    MATCH (successor:GraphMem {memory_id: row.successor})
    CREATE (successor)-[:SUPERSEDES {relation: row.relation}]->(m)
  }
}
CALL () {
  // What was derived from a fact goes with it, unless it is about the fact's very retirement.
  // An archived fact's words must not show in a pattern's older versions either.
  UNWIND $plan.changed AS row
  MATCH (m:GraphMem {memory_id: row.memory_id})
  UNWIND CASE WHEN m:L3_DERIVED THEN [(m)-[rests:DERIVED_FROM]->() | rests]
    ELSE [(:L3_DERIVED)-[rests:DERIVED_FROM]->(m) | rests] END AS rests
  WITH startNode(rests) AS pattern, endNode(rests) AS fact, rests
  WHERE fact.status = 'archived' OR (pattern.is_latest AND NOT fact.is_latest AND rests.supports)
  MATCH (pattern)<-[:SUPERSEDES*0..]-(head)
  WHERE head.is_latest
  SET head.is_latest = false, head.status = 'archived'
}
CALL () {
  UNWIND $plan.verdicts AS row
  CREATE (verdict:GraphMem:Verdict)
  SET verdict = row.properties, verdict.scope = $scope, verdict.at = datetime.statement()
  WITH verdict, row
  UNWIND row.edges AS edge
  MATCH (m:GraphMem {memory_id: edge[1]})
  CREATE (verdict)-[:$(edge[0])]->(m)
}
CALL () {
  // A verdict follows its turn, when that moves to another version.
  UNWIND $plan.source_copies AS copy
  CALL (copy) {
    MATCH (heir:GraphMem {memory_id: copy.to})
    MATCH (:GraphMem {memory_id: copy.from})<-[edge:CREATED|CONFIRMED]-(verdict)-[:PROMPTED_BY]->(turn)
    WHERE turn.memory_at > copy.after
    CREATE (verdict)-[:$(type(edge))]->(heir)
    DELETE edge
  }
}
CALL () {
  UNWIND $plan.undone AS id
  MATCH (verdict:GraphMem {verdict_id: id})
  SET verdict.undone = true
}
CALL () {
  UNWIND $plan.judged_turns AS id
  MATCH (turn:GraphMem {memory_id: id})
  SET turn.status = 'current'
  REMOVE turn.pending_in
}
