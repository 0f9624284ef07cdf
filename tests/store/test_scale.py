"""Work is counted in Neo4j's db hits, which do not depend on the machine."""

import random
from collections import Counter
from functools import partial

import neo4j
import pytest

from benchmarks.callers import in_python
from benchmarks.fill import Filler
from benchmarks.workload import everyday
from graphmem.inputs import Scope
from graphmem.serve.access import Binding
from graphmem.serve.service import Service
from graphmem.store.statements import names_in, statement

OTHERS = 60
GROUPS = ("read", "write", "check", "digest", "explore", "transfer")


@pytest.fixture
def db_hits(monkeypatch):
    """Does some work, and gives the most db hits of one run of each statement."""
    names = {statement(name): name for group in GROUPS for name in names_in(group)}
    run = neo4j.ManagedTransaction.run

    def total(step):
        return step.get("dbHits", 0) + sum(map(total, step.get("children", [])))

    def measure(work):
        most = Counter()

        def profiled(transaction, text, parameters):
            result = run(transaction, f"PROFILE {text}", parameters)
            rows, name = list(result), names.get(text, text)
            most[name] = max(most[name], total(result.consume().profile))
            return rows

        with monkeypatch.context() as patch:
            patch.setattr(neo4j.ManagedTransaction, "run", profiled)
            work()
        return most

    return measure


def test_work_in_one_scope_does_not_grow_with_the_others(scripted, user, db_hits, cypher, tmp_path):
    def use():
        scripted.add("My car is a Saab. My car is a Fiat. I met Ana in Oslo.", user_id=user)
        everyday(partial(in_python, scripted), user, random.Random(0))
        for name in ("list_scopes", "status"):
            Service(scripted).call(name, Binding(user_id=user))
        scripted.search("car", user, as_of="2100-01-01", kind="profile")
        scripted.digest(user)
        scripted.to_networkx(user)
        assert scripted.check(user) == []
        scripted.export(tmp_path / "scope.jsonl", user)
        scripted.delete_bulk(user, kind="profile", confirm=True)
        scripted.delete_bulk(user, confirm=True)
        scripted.import_file(tmp_path / "scope.jsonl")
        scripted.delete_bulk(user, confirm=True)

    alone, others = db_hits(use), [f"{user}-{number}" for number in range(OTHERS)]
    Filler(scripted).fill(dict.fromkeys(others, 4))
    assert scripted.check(others[0]) == []
    grown = db_hits(use) - alone
    keys = [Scope("default", other).key for other in others]
    cypher("MATCH (n:GraphMem) WHERE coalesce(n.scope, n.key) IN $keys DETACH DELETE n", keys=keys)
    del grown["read/nearest_global"]  # Neo4j 5 ranks a fixed number of everyone's vectors
    assert len(alone) > 30
    assert {name: hits for name, hits in grown.items() if hits >= OTHERS} == {}


def test_reading_facts_passes_over_no_turns(scripted, user, db_hits):
    def read():
        assert len(scripted.list(user, layers=["L2", "L2_PROFILE"], limit=5).memories) == 1
        scripted.profile(user)
        scripted.diff(user, since="2020-01-01")
        scripted.list(user, layers=["L0"], limit=1)

    scripted.add("My car is a Saab.", user_id=user)
    replies = [{"role": "assistant", "content": "Yes."}] * OTHERS
    scripted.add_raw(messages=replies[:2], user_id=user)
    few = db_hits(read)
    scripted.add_raw(messages=replies, user_id=user)
    assert max((db_hits(read) - few).values(), default=0) < OTHERS / 2
