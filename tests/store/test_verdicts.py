"""Each verdict is the mutation that the manual describes, and `undo` reverses it."""

from datetime import UTC, datetime

import pytest

from graphmem import ConflictError
from tests.scripted import contents


@pytest.fixture
def say(scripted, user):
    return lambda text, day=None, **more: scripted.add(text, user_id=user, memory_at=day, **more)


def verdict(result):
    [decision] = result.decisions
    return decision.action, decision.relation


def test_supplement_links_a_related_memory(say, judge, cypher):
    judge.rulings["I play oboe.", "I play chess."] = "supplement"
    old, new = say("I play oboe.").memories[0], say("I play chess.")
    assert verdict(new) == ("ADD", "SUPPLEMENT")
    assert cypher(
        "MATCH (:Memory {memory_id: $id})-[:SUPPLEMENTS]->(m) RETURN m.memory_id AS id",
        id=new.memories[0].memory_id,
    ) == [{"id": old.memory_id}]


def test_override_closes_the_old_and_inherits_no_source(say, scripted, user):
    old, new = say("My city is Oslo.", "2024-01-01"), say("My city is Graz.", "2025-01-01")
    assert verdict(new) == ("ADD", "OVERRIDE")
    assert new.decisions[0].targets == [old.memories[0].memory_id]
    [head] = scripted.list(user)
    assert [source.memory_id for source in head.sources] == new.source_ids
    previous = head.evolution_chain[1]
    assert (previous.status, previous.is_latest) == ("superseded", False)
    assert previous.valid_until == head.valid_from == datetime(2025, 1, 1, tzinfo=UTC)


def test_one_claim_can_retire_several(say, judge, scripted, user):
    say("I teach maths. I commute by tram.")
    for old in ("I teach maths.", "I commute by tram."):
        judge.rulings[old, "I have retired."] = "negate"
    assert verdict(say("I have retired.")) == ("ADD", "NEGATE")
    [head] = scripted.list(user)
    assert len(head.evolution_chain) == 3


def test_a_return_is_a_third_version(say, scripted, user):
    for year, city in enumerate(["Beijing", "Shanghai", "Beijing"], 2021):
        last = say(f"My city is {city}.", f"{year}-01-01")
    assert [m.content[11:-1] for m in scripted.history(last.memories[0].memory_id)] == [
        "Beijing",
        "Shanghai",
        "Beijing",
    ]
    assert contents(scripted.search("city", user, as_of="2022-06-01").hits) == [
        "My city is Shanghai."
    ]


def test_windows_are_half_open_and_ties_go_by_arrival(say, scripted, user):
    for city in ("Oslo", "Graz", "Lyon"):
        say(f"My city is {city}.", "2024-01-01")
    assert contents(scripted.search("city", user, as_of="2024-01-01").hits) == ["My city is Lyon."]
    assert scripted.search("city", user, as_of="2023-12-31T23:59:59").hits == []


def test_claims_of_one_write_judge_each_other(say, scripted, user):
    result = say("My city is Oslo. My city is Graz. My city is Graz.")
    assert [d.relation or d.action for d in result.decisions] == ["SUPPLEMENT", "OVERRIDE", "SKIP"]
    assert contents(scripted.list(user)) == ["My city is Graz."]


def test_merge_loses_nothing_and_cites_every_source(say, judge, scripted, user):
    judge.rulings["I keep bees.", "The hives stand on the roof."] = "merge"
    first, second = say("I keep bees."), say("The hives stand on the roof.")
    assert verdict(second) == ("ADD", "MERGE")
    [merged] = scripted.list(user)
    assert merged.content == "I keep bees. The hives stand on the roof."
    assert {s.memory_id for s in merged.sources} == {*first.source_ids, *second.source_ids}


def test_temporal_leaves_the_baseline_and_then_ends(say, judge, scripted, user):
    away = "I work from Porto for the next two weeks."
    judge.rulings["I work from Leeds.", away] = "temporal"
    say("I work from Leeds.", "2024-01-01")
    assert verdict(say(away, "2024-06-01")) == ("ADD", "TEMPORAL")
    during = scripted.search("work from Leeds", user, as_of="2024-06-05")
    assert contents(during.memories.profile) == [away, "I work from Leeds."]
    after = scripted.search("work from Porto", user)
    assert (
        contents(after.memories.profile)
        == contents(scripted.profile(user))
        == ["I work from Leeds."]
    )
    assert [(hit.content, hit.status) for hit in after.memories.normal] == [(away, "ended")]
    assert "ended]" in after.context()


def test_conflict_shows_from_both_sides_and_the_newer_leads(say, judge, scripted, user):
    judge.rulings["I was born in Cork.", "I was born in Tartu."] = "conflict"
    say("I was born in Cork.")
    assert verdict(say("I was born in Tartu.")) == ("ADD", "CONFLICT")
    newer, older = scripted.search("born in Cork", user).hits
    assert contents([newer, *newer.conflicts]) == ["I was born in Tartu.", "I was born in Cork."]
    assert contents(older.conflicts) == [newer.content]


def test_skip_adds_a_source_and_no_memory(say, scripted, user):
    say("I keep bees.", session_id="one")
    repeat = say("i keep bees", session_id="two")
    assert verdict(repeat) == ("SKIP", None)
    assert repeat.memories == []
    [fact] = scripted.list(user, session_ids=["two"])
    assert len(fact.sources) == 2


def test_a_request_to_forget_archives_and_hides_itself(say, judge, scripted, user):
    judge.rulings["My pin is 4417.", "Forget that my pin is 4417."] = "forget"
    fact = say("My pin is 4417.").memories[0]
    assert verdict(say("Forget that my pin is 4417.")) == ("DELETE", None)
    assert scripted.get(fact.memory_id).status == "archived"
    assert scripted.search("pin 4417", user).hits == []


def test_an_unsure_judge_retires_nothing(say, judge, scripted, user):
    judge.judge = lambda pairs: [{"override": 0.45, "supplement": 0.55}] * len(pairs)
    say("My city is Oslo.")
    say("My city is Graz.")
    assert len(scripted.list(user)) == 2


def test_a_late_report_is_filed_behind_newer_evidence(say, scripted, user):
    say("My city is Beijing.", "2024-01-10")
    say("My city is Beijing.", "2024-06-10")
    say("My city is Shanghai.", "2024-03-10")
    [head] = scripted.list(user)
    assert [
        (m.content[11:-1], m.valid_from.month, len(m.sources)) for m in head.evolution_chain
    ] == [
        ("Beijing", 6, 1),
        ("Shanghai", 3, 1),
        ("Beijing", 1, 1),
    ]


@pytest.mark.parametrize("order", ["abc", "acb", "bac", "bca", "cab", "cba"])
@pytest.mark.parametrize("cities", [("Oslo", "Graz", "Lyon"), ("Oslo", "Graz", "Oslo")])
def test_arrival_order_does_not_change_history(say, scripted, user, order, cities):
    for index in map("abc".index, order):
        say(f"My city is {cities[index]}.", f"202{index}-01-01")
    for index, city in enumerate(cities):
        hits = scripted.search("city", user, as_of=f"202{index}-07-01").hits
        assert contents(hits) == [f"My city is {city}."]
    assert len(scripted.list(user)[0].evolution_chain) == 3


def test_explain_names_sources_and_verdicts(say, scripted):
    old = say("My city is Oslo.")
    new = say("My city is Graz.")
    explanation = scripted.explain(old.memories[0].memory_id)
    assert [source.memory_id for source in explanation.sources] == old.source_ids
    assert explanation.verdicts == [*old.decisions, *new.decisions]
    assert explanation.verdicts[1].probability == pytest.approx(0.99)


def test_undoing_an_override_restores_the_old_once(say, scripted, user):
    say("My city is Oslo.")
    verdict_id = say("My city is Graz.").decisions[0].verdict_id
    assert scripted.undo(verdict_id).undone
    [hit] = scripted.search("city Graz", user).hits
    assert (hit.content, hit.valid_until, len(hit.evolution_chain)) == ("My city is Oslo.", None, 1)
    with pytest.raises(ConflictError, match="already undone"):
        scripted.undo(verdict_id)


def test_undo_in_the_middle_of_a_chain_closes_the_gap(say, scripted, user):
    results = [
        say(f"My city is {city}.", f"202{n}-01-01") for n, city in enumerate(["A1", "B2", "C3"])
    ]
    scripted.undo(results[1].decisions[0].verdict_id)
    assert contents(scripted.list(user)[0].evolution_chain) == ["My city is C3.", "My city is A1."]
    assert contents(scripted.search("city", user, as_of="2021-06-01").hits) == ["My city is A1."]


def test_undoing_a_skip_and_a_delete(say, scripted, user):
    fact = say("I keep bees.").memories[0]
    scripted.undo(say("I keep bees.").decisions[0].verdict_id)
    deletion = scripted.delete(fact.memory_id)
    assert not scripted.list(user)
    scripted.undo(deletion.verdict_id)
    assert [len(memory.sources) for memory in scripted.list(user)] == [1]


def test_update_makes_a_new_version_with_its_own_source(say, scripted, user):
    old = say("My city is Oslo.", metadata={"from": "form"}).memories[0]
    new = scripted.update(old.memory_id, "My city is Bergen.")
    assert contents(new.evolution_chain) == ["My city is Bergen.", "My city is Oslo."]
    assert (new.layer, new.metadata, contents(new.sources)) == (
        old.layer,
        old.metadata,
        [new.content],
    )
    with pytest.raises(ConflictError, match=new.memory_id):
        scripted.update(old.memory_id, "My city is Graz.")
    say("My city is Lyon.")
    assert contents(scripted.list(user)) == ["My city is Lyon."]


def test_deleting_a_turn_archives_what_rests_on_it(say, scripted, user):
    scripted.delete(say("I keep bees.").source_ids[0])
    assert scripted.search("bees", user).hits == []


def test_a_turn_deleted_before_it_was_judged_is_judged_when_restored(scripted, user):
    [turn_id] = scripted.add_raw("My city is Oslo.", user_id=user).source_ids
    scripted.undo(scripted.delete(turn_id).verdict_id)
    assert contents(scripted.list(user)) == ["My city is Oslo."]


def test_a_merge_never_grows_past_what_a_judge_may_retire(scripted, judge, user):
    first = "I am writing a long book about the canals and the locks of the northern lowlands."
    second = "I began the book last winter, and a small press in Ghent has agreed to print it."
    judge.rulings[first, second] = "merge"
    for text in (first, second):
        scripted.add(text, user_id=user)
    assert len(scripted.list(user)) == 2
