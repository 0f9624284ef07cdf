import pytest

from graphmem import StoreFormatError, SyncMemoryClient
from graphmem.store.statements import FOLDER, names_in, statement

EVERY_STATEMENT = [name for group in sorted(FOLDER.iterdir()) for name in names_in(group.name)]


@pytest.mark.parametrize("name", EVERY_STATEMENT)
def test_every_statement_can_be_planned(client, driver, request, name):
    text = statement(name)
    if text.startswith("CYPHER 25") and request.config.getoption("--lts"):
        with pytest.raises(Exception, match=r"(?i)25|version"):  # and so 5.26 gets its sibling
            driver.execute_query(f"EXPLAIN {text}")
    else:
        assert driver.execute_query(f"EXPLAIN {text}").summary.plan


def test_the_schema_applies_twice(client, cypher):
    before = cypher("SHOW INDEXES YIELD name RETURN name")
    for name in set(names_in("schema")) - {"schema/vectors_filtered"}:
        cypher(statement(name))
    assert cypher("SHOW INDEXES YIELD name RETURN name") == before


def test_a_newer_format_is_refused(client, connection, monkeypatch):
    monkeypatch.setattr("graphmem.store.schema.FORMAT_VERSION", 0)
    with pytest.raises(StoreFormatError, match="upgrade graphmem"):
        SyncMemoryClient(**connection)


def test_a_callers_driver_stays_open(driver, user):
    with SyncMemoryClient(driver=driver) as client:
        client.add_raw("Hello there.", user_id=user)
        assert client.status().pending >= 1
        assert [s.memory_count for s in client.list_scopes() if s.user_id == user] == [1]
    driver.verify_connectivity()
