"""Each invariant, broken by hand, is named."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from graphmem import InvalidInputError
from graphmem.serve.cli import main
from graphmem.store.statements import names_in

DAMAGE = [
    ("layer", "old", "MATCH (old)-[edge:IN]->() DELETE edge"),
    ("layer", "new", "REMOVE new:L2_PROFILE"),
    ("fork", "old", "CREATE (other)-[:SUPERSEDES]->(old)"),
    ("cycle", "new", "CREATE (old)-[:SUPERSEDES]->(new)"),
    ("cycle", "old", "CREATE (old)-[:SUPERSEDES]->(old)"),
    ("latest", "old", "SET old.is_latest = true"),
    ("latest", "new", "SET new.is_latest = false"),
    ("latest", "old", "MATCH (new)-[edge:SUPERSEDES]->() DELETE edge"),
    ("window", "old", "REMOVE old.valid_until"),
    ("window", "old", "SET old.valid_until = datetime()"),
    ("window", "new", "SET new.valid_until = datetime('1999-01-01')"),
    ("source", "new", "MATCH (new)-[edge:DERIVED_FROM]->() DELETE edge"),
    (
        "evidence",
        "other",
        "SET other:L3_DERIVED CREATE (other)-[:DERIVED_FROM {supports: true}]->(old)",
    ),
    ("scope", "new", "CREATE (foreign)-[:SUPPLEMENTS]->(new)"),
    ("findable", "new", "REMOVE new.embedding"),
]


@pytest.fixture
def ids(scripted, user):
    def say(text, day, agent_id=None):
        return scripted.add(text, user_id=user, agent_id=agent_id, memory_at=day).memories[0]

    yield {
        "old": say("My city is Oslo.", "2024-01-01").memory_id,
        "new": say("My city is Graz.", "2025-01-01").memory_id,
        "other": say("I keep bees.", "2025-01-01").memory_id,
        "foreign": say("I keep goats.", "2025-01-01", "farm").memory_id,
    }
    scripted.delete_bulk(user, confirm=True)


@pytest.fixture
def damage(cypher, ids):
    found = ", ".join(f"({name}:GraphMem {{memory_id: ${name}}})" for name in ids)
    return lambda change: cypher(f"MATCH {found} {change}", **ids)


@pytest.mark.parametrize(("rule", "victim", "change"), DAMAGE)
def test_a_breach_is_named(scripted, user, ids, damage, rule, victim, change):
    assert scripted.check(user) == []
    damage(change)
    assert (rule, ids[victim], user) in [(b.rule, b.id, b.user_id) for b in scripted.check(user)]
    assert scripted.check(user, app_id="another") == []


def test_every_rule_is_tried():
    assert {f"check/{rule}" for rule, *_ in DAMAGE} | {"check/stray"} == set(names_in("check"))


def test_the_whole_store_is_searched_for_strays(scripted, user, cypher):
    cypher("CREATE (:GraphMem:Entity {key: $key, scope: 'gone'}), (:Entity {key: $key})", key=user)
    try:
        assert [(b.rule, b.user_id) for b in scripted.check() if b.id == user] == [("stray", None)]
    finally:
        cypher("MATCH (n:Entity {key: $key}) DELETE n", key=user)


def test_a_link_to_someone_elses_node_is_no_breach(scripted, user, damage, cypher):
    damage("CREATE (new)-[:TAGGED]->(:Tag {of: $new})")
    assert scripted.check(user) == []
    damage("MATCH (new)-[:TAGGED]->(tag) DETACH DELETE tag")


def test_a_write_under_way_is_no_breach(scripted, user):
    with ThreadPoolExecutor(1) as pool:
        writes = [pool.submit(scripted.add, f"My rank is R{n}.", user_id=user) for n in range(15)]
        while not writes[-1].done():
            assert scripted.check(user) == []
    assert all(write.result().memories for write in writes)


def test_a_blank_user_does_not_mean_everyone(scripted):
    with pytest.raises(InvalidInputError, match="user_id"):
        scripted.check("")


def test_the_command_fails_on_a_breach(at_the_store, capsys, user, ids, damage):
    assert main(["check", "--user-id", user]) == 0
    assert capsys.readouterr().out == "Breaches: 0\n"
    damage("REMOVE new.embedding")
    with pytest.raises(SystemExit, match="1"):
        main(["check", "--user-id", user])
    assert f"findable: {ids['new']} in default/{user}: it has no vector" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="1"):
        main(["check", "--user-id", user, "--json"])
    assert [breach["id"] for breach in json.loads(capsys.readouterr().out)] == [ids["new"]]
