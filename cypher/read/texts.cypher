// Every memory's text, a page at a time.
MATCH (m:GraphMem)
WHERE m.memory_id > $after
RETURN m.memory_id AS memory_id, m.content AS content, m.speaker AS speaker, m:L0_RAW AS is_turn
ORDER BY m.memory_id LIMIT $count
