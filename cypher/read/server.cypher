CALL dbms.components() YIELD name, versions, edition
WITH name + ' ' + versions[0] + ' ' + edition AS server WHERE name = 'Neo4j Kernel'
RETURN server
