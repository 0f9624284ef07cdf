import pytest

from graphmem import (
    AuthenticationError,
    InvalidInputError,
    LimitError,
    NotFoundError,
    StoreUnavailableError,
    SyncMemoryClient,
)
from graphmem.store.local.java import free_port


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"content": " \n"}, InvalidInputError, "content is blank"),
        ({"content": None}, InvalidInputError, "content is required"),
        ({"content": "\ud800"}, InvalidInputError, "Unicode"),
        ({"user_id": ""}, InvalidInputError, "user_id is required"),
        ({"user_id": 7}, InvalidInputError, "user_id must be text"),
        ({"session_id": "s" * 20_000}, LimitError, "session_id"),
        ({"memory_at": "last tuesday"}, InvalidInputError, "memory_at"),
        ({"memory_at": 1_700_000_000_000}, InvalidInputError, "milliseconds"),
        ({"content": "x" * 200_001}, LimitError, "limit is 200,000"),
        ({"metadata": {"when": object()}}, InvalidInputError, "metadata"),
        ({"messages": [{"role": "user", "content": "x"}]}, InvalidInputError, "not both"),
        ({"content": None, "messages": [{"role": "bot"}]}, InvalidInputError, r"messages\[0\]"),
        (
            {"content": None, "messages": [{"role": "user", "text": "x"}]},
            InvalidInputError,
            "no content",
        ),
    ],
)
def test_bad_input_names_its_cause_and_stores_nothing(scripted, user, arguments, error, cause):
    with pytest.raises(error, match=cause):
        scripted.add(**{"content": "I keep bees.", "user_id": user} | arguments)
    assert not scripted.list(user, layers=["L0"])


@pytest.mark.parametrize(
    "operation", ["get", "history", "explain", "delete", "erase", "update", "undo"]
)
def test_an_unknown_id_and_another_users_look_the_same(scripted, user, operation):
    added = scripted.add("I keep bees.", user_id=user)
    theirs = added.decisions[0].verdict_id if operation == "undo" else added.memories[0].memory_id
    for key in ("no-such-id", theirs):
        with pytest.raises(NotFoundError, match=key):
            getattr(scripted, operation)(
                key, *["text"] * (operation == "update"), user_id="someone-else"
            )
    assert scripted.list(user) == added.memories


def test_a_wrong_password(connection):
    with pytest.raises(AuthenticationError, match="password"):
        SyncMemoryClient(uri=connection["uri"], auth=("intruder", "wrong"))


def test_a_dead_server():
    with pytest.raises(StoreUnavailableError, match="cannot reach Neo4j at bolt"):
        SyncMemoryClient(uri=f"bolt://127.0.0.1:{free_port()}")


def test_vector_searches_survive_deletes(scripted, user):
    """With binary quantisation, Neo4j 2026.08.1 fails or hangs within this loop."""
    for number in range(60):
        owner = f"{user}-{number // 5}"
        added = scripted.add_raw(
            messages=[{"role": "user", "content": "Same words."}] * 2, user_id=owner
        )
        scripted.erase(added.source_ids[0])
        assert len(scripted.search("words", owner).hits) == number % 5 + 1
