name: graphmem
kind: exclusive
description: Long-term memory on Neo4j that knows what is still true. Local, with no key.
