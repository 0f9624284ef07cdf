import threading
from datetime import date, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from zoneinfo import ZoneInfo

import pytest

from graphmem import InvalidInputError, LimitError, SyncMemoryClient

# If one got through, it would touch only what is named after this test's user.
CHANGES = [
    "CREATE (:Probe {of: $user})",
    "MATCH (n:Probe {of: $user}) DETACH DELETE n",
    "CALL () { CREATE (:Probe {of: $user}) } IN TRANSACTIONS",
    "CALL () { RETURN 1 AS one } IN TRANSACTIONS RETURN one",
    "RETURN 1; CREATE (:Probe {of: $user})",
    "PROFILE CREATE (:Probe {of: $user})",
    "DROP INDEX $user IF EXISTS",
    "DROP USER $user IF EXISTS",
    "SHOW USERS",
    "TERMINATE TRANSACTIONS 'neo4j-transaction-0'",
    "CALL dbms.killConnection($user)",
    "CALL db.resampleIndex($user)",
    "RETURN [n IN [$user] | COLLECT { CALL db.resampleIndex(n) RETURN 1 }] AS nested",
]
LOADS = [
    "LOAD CSV FROM $url AS row RETURN row",
    "RETURN COLLECT { load /* */ csv WITH HEADERS FROM $url AS row RETURN row } AS rows",
    "RETURN [url IN [$url] | COLLECT { load /* */ csv FROM url AS row RETURN row }] AS rows",
    "RETURN CASE WHEN rand() < 2 THEN COUNT { LOAD CSV FROM $url AS row RETURN row } END AS rows",
]


@pytest.mark.parametrize("statement", CHANGES)
def test_anything_but_a_read_is_refused(client, cypher, user, statement):
    with pytest.raises(InvalidInputError, match=r"only reads|one statement|conflicting"):
        client.cypher(statement, user=user)
    assert cypher("MATCH (n:Probe {of: $user}) RETURN n", user=user) == []


def test_the_transaction_itself_cannot_write(client, user, monkeypatch):
    monkeypatch.setattr("graphmem.store.read_only._objections", lambda planned: [])
    with pytest.raises(InvalidInputError, match=r"(?i)read access mode"):
        client.cypher(CHANGES[0], user=user)


@pytest.mark.parametrize("statement", LOADS)
def test_no_file_or_url_is_loaded(client, tmp_path, statement):
    fetched = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            fetched.append(self.path)

    (tmp_path / "rows.csv").write_text("a\n1\n")
    with HTTPServer(("127.0.0.1", 0), Recorder) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        for url in ((tmp_path / "rows.csv").as_uri(), f"http://127.0.0.1:{site.server_port}/"):
            with pytest.raises(InvalidInputError, match="LOAD CSV reads from outside"):
                client.cypher(statement, url=url)
        site.shutdown()
    assert fetched == []


@pytest.mark.parametrize(
    "statement",
    [
        "SHOW INDEXES",
        "CALL db.labels()",
        "CALL db.schema.visualization()",
        "CALL db.index.fulltext.queryNodes('graphmem_keywords', 'none') YIELD node RETURN count(*)",
        "// CREATE (n)\nWITH 1 AS n CALL (n) { RETURN 'LOAD CSV FROM x' AS text } RETURN text;",
    ],
)
def test_reads_pass(client, statement):
    assert client.cypher(statement)


def test_rows_are_plain(connection, scripted, user):
    fact = scripted.add("I keep bees.", user_id=user, memory_at="2024-01-05").memories[0]
    with SyncMemoryClient(**connection, timezone="Asia/Shanghai") as client:
        [row] = client.cypher(
            "MATCH path = (m:GraphMem {memory_id: $query})-[cites:DERIVED_FROM]->() "
            "WHERE m.memory_at = $self.at RETURN {all: [m]} AS nested, cites, path, "
            "m.embedding AS vector, date(m.memory_at) AS day, duration('P1M') AS gap",
            query=fact.memory_id,
            self={"at": datetime(2024, 1, 5, 8)},
        )
    [node] = row["nested"]["all"]
    assert (type(node), type(node["memory_at"])) == (dict, datetime)
    assert (node["memory_at"], node["memory_at"].tzinfo) == (
        fact.memory_at,
        ZoneInfo("Asia/Shanghai"),
    )
    assert row["cites"] == {"type": "DERIVED_FROM", "span": [0, 12], "supports": True}
    assert row["path"][:2] == [node, row["cites"]]
    assert "embedding" not in node | row["path"][2]
    assert (type(row["vector"][0]), row["day"], row["gap"]) == (float, date(2024, 1, 5), "P1M")


@pytest.mark.parametrize(
    ("statement", "value", "cause"),
    [
        (" ", 1, "blank"),
        ("RETURN (", 1, "Invalid input"),
        ("RETURN $other", 1, "other"),
        ("RETURN 1 / $value", 0, "zero"),
        ("RETURN $value", object(), "parameters"),
        ("RETURN $value", 2**70, "parameters"),
    ],
)
def test_a_mistake_is_named_and_the_client_goes_on(client, statement, value, cause):
    with pytest.raises(InvalidInputError, match=cause):
        client.cypher(statement, value=value)
    assert client.cypher("RETURN 1 AS one") == [{"one": 1}]


def test_rows_and_time_are_limited(client, monkeypatch):
    monkeypatch.setattr("graphmem.store.read_only.MAX_ROWS", 3)
    assert len(client.cypher("UNWIND range(1, 3) AS n RETURN n")) == 3
    with pytest.raises(LimitError, match="add a LIMIT"):
        client.cypher("UNWIND range(1, 4) AS n RETURN n")
    monkeypatch.setattr("graphmem.store.read_only.MAX_SECONDS", 0.1)
    with pytest.raises(LimitError, match="seconds"):
        client.cypher("UNWIND range(1, 99999) AS a UNWIND range(1, 9999) AS b RETURN sum(a % b)")
