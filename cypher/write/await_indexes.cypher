UNWIND ['timeline', 'layers', 'slots', 'pending', 'scopes', 'keywords', 'vectors'] AS name
CALL db.awaitIndex('graphmem_' + name, 300)
RETURN count(*) AS online
