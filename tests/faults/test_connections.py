"""A connection is lost part-way through an operation, which must take effect exactly once."""

import random
import uuid
from contextlib import closing, suppress
from itertools import count

import pytest

from graphmem import StoreUnavailableError, SyncMemoryClient
from tests.faults.proxy import COMMIT, UNANSWERED, UNNOTICED, UNSENT, Proxy
from tests.scripted import ScriptedExtractor, ScriptedJudge, contents

MOVE = "My city is Graz. My locker is 2."
# Each takes a client, the user, and the result of the user's latest `add`.
OPERATIONS = {
    "add": lambda client, user, _: contents(client.add(MOVE, user_id=user).memories),
    "update": lambda client, _, last: client.update(last.memories[0].memory_id, MOVE).content,
    "delete": lambda client, _, last: client.delete(last.memories[0].memory_id).action,
    "undo": lambda client, _, last: client.undo(last.decisions[0].verdict_id).undone,
    "erase": lambda client, _, last: client.erase(last.memories[0].memory_id),
    "delete_bulk": lambda client, user, _: client.delete_bulk(user, confirm=True),
}


@pytest.fixture
def proxy(connection):
    with closing(Proxy(int(connection["uri"].rpartition(":")[2]))) as proxy:
        yield proxy


@pytest.fixture
def relayed(connection, proxy):
    providers = {"extractor": ScriptedExtractor(), "judge": ScriptedJudge()}
    with SyncMemoryClient(uri=proxy.uri, auth=connection["auth"], **providers) as client:
        yield client


def picture(client, user):
    assert client.check(user) == []
    stored = client.list(user, layers=["L0", "L2"], include_history=True)
    return sorted((m.layer, m.content, m.status, len(m.sources)) for m in stored)


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_lost_request_or_answer_changes_no_outcome(scripted, relayed, proxy, name):
    def outcome(*loss):
        user = uuid.uuid4().hex
        scripted.add("My city is Oslo. My locker is 1.", user_id=user)
        last = scripted.add("My city is Bern.", user_id=user)
        proxy.lose(*loss)
        return OPERATIONS[name](relayed, user, last), picture(scripted, user)

    undisturbed, rng = outcome(None, 0), random.Random(name)
    requests = proxy.seen
    commits = sum(COMMIT in request for request in requests)
    assert commits
    assert outcome(rng.choice([UNSENT, UNANSWERED]), rng.randint(1, len(requests))) == undisturbed
    for nth in range(1, commits + 1):  # each lands, and its answer does not
        assert outcome(UNANSWERED, nth, COMMIT) == undisturbed
        assert proxy.has_lost


def test_a_commit_is_known_to_have_landed_after_others_have_written(scripted, relayed, proxy, user):
    [fact] = scripted.add("My city is Oslo.", user_id=user).memories

    def write_meanwhile():
        scripted.add("I keep bees.", user_id=user)

    def await_the_commit():
        proxy.lose(UNANSWERED, 1, COMMIT, then=write_meanwhile)

    proxy.lose(UNSENT, 1, b"My city is Graz.", then=await_the_commit)
    assert relayed.update(fact.memory_id, "My city is Graz.").is_latest
    assert contents(scripted.list(user)) == ["I keep bees.", "My city is Graz."]


def test_after_an_outage_a_retry_stores_nothing_twice(scripted, relayed, proxy, user, monkeypatch):
    monkeypatch.setattr("graphmem.store.database.RETRY_SECONDS", 0.01)
    scripted.add("My city is Oslo.", user_id=user)
    for nth in count(1):
        text = f"My city is Town{nth}."
        proxy.lose(UNANSWERED, nth, COMMIT, then=lambda: setattr(proxy, "down", True))
        with suppress(StoreUnavailableError):
            relayed.add(text, user_id=user, request_id=text)
        if not proxy.down:
            break
        proxy.down = False
        assert not relayed.add(text, user_id=user, request_id=text).pending
    [city] = scripted.list(user)
    assert len(city.evolution_chain) == len(scripted.list(user, layers=["L0"])) == nth + 1 > 2
    assert scripted.check(user) == []


def test_a_connection_that_goes_silent_lets_go_of_the_scope(relayed, proxy, user, monkeypatch):
    monkeypatch.setattr("graphmem.store.database.HOLD_SECONDS", 0.5)
    relayed.add("My city is Oslo.", user_id=user)
    proxy.lose(UNNOTICED, 1, COMMIT)
    relayed.add("My city is Graz.", user_id=user)
    assert proxy.has_lost
    assert contents(relayed.list(user, layers=["L0"])) == ["My city is Graz.", "My city is Oslo."]
