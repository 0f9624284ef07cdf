import json

import pytest

from graphmem import SyncMemoryClient
from graphmem.inputs import Scope
from tests.scripted import ScriptedExtractor, ScriptedJudge

_EVERYTHING = """
MATCH (:GraphMem {key: $scope})<-[:OF]-(layer)<-[:IN]-(m)
MATCH (m)-[edge]-(other)
WITH collect(DISTINCT m) + collect(DISTINCT other) AS nodes, collect(DISTINCT edge) AS edges
RETURN [n IN nodes | [labels(n), properties(n)]] AS nodes,
  [e IN edges | [type(e), properties(e),
    [n IN [startNode(e), endNode(e)] | coalesce(n.memory_id, n.verdict_id, n.key)]]] AS edges
"""


@pytest.fixture
def graph(cypher):
    """Every label, property and edge of a scope, whatever the export knows about them."""

    def plain(properties):
        properties.pop("digested", None)  # only spares the next digest some work
        if "facets" in properties:
            properties["facets"].sort()
        if set(properties) == {"scope", "owner", "open_until", "embedding"}:
            properties["embedding"] = len(properties["embedding"])  # a chunk is embedded afresh
        elif len(properties.get("content", "")) > 1000:
            del properties["embedding"]
        return {
            key: value.to_native().isoformat() if hasattr(value, "to_native") else value
            for key, value in properties.items()
        }

    def of(user_id, agent_id=""):
        [row] = cypher(_EVERYTHING, scope=Scope("default", user_id, agent_id).key)
        parts = [[sorted(labels), plain(properties)] for labels, properties in row["nodes"]]
        return sorted(json.dumps(part, sort_keys=True) for part in parts + row["edges"])

    return of


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes as they are, a tuple as JSON Lines, and anything else as JSON."""

    def to_file(content, name="history.json"):
        if isinstance(content, tuple):
            content = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in content)
        elif not isinstance(content, str | bytes):
            content = json.dumps(content, ensure_ascii=False, indent=1)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return to_file


@pytest.fixture
def coding(connection):
    providers = {"extractor": ScriptedExtractor(), "judge": ScriptedJudge()}
    with SyncMemoryClient(**connection, **providers, coding_enabled=True) as client:
        yield client
