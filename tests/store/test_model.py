"""Seeded histories against a reference model, and the faults that longer runs have found."""

from datetime import UTC, datetime

import pytest

from graphmem import SyncMemoryClient
from tests.scripted import ScriptedExtractor, contents
from tests.store.machines import JUDGES, AnyVerdict, Timeline, run


@pytest.mark.parametrize(("machine", "histories"), [(Timeline, 8), (AnyVerdict, 5)])
def test_every_step_of_a_history_is_sound(connection, machine, histories):
    providers = {"extractor": ScriptedExtractor(), "judge": JUDGES[machine]()}
    with SyncMemoryClient(**connection, **providers) as client:
        assert run(machine, client, histories, steps=15, seed=1) > 5 * histories


@pytest.fixture
def say(scripted, user):
    return lambda city, month: scripted.add(
        f"My city is {city}.", user_id=user, memory_at=f"2024-{month:02}-01"
    )


@pytest.fixture
def year(scripted, user):
    """The initial of the city in each month from January to August, or "-"."""

    def initials():
        assert scripted.check(user) == []
        found = (
            scripted.cypher("state_on", user_id=user, at=f"2024-{month:02}-15")
            for month in range(1, 9)
        )
        return "".join("".join(row["content"][11] for row in rows) or "-" for rows in found)

    return initials


def verdict_id(result):
    return result.decisions[0].verdict_id


def test_a_fact_that_loses_its_first_turn_starts_at_the_next(scripted, say, year):
    _, first, _ = say("Lyon", 1), say("Oslo", 2), say("Oslo", 6)
    scripted.erase(first.source_ids[0])
    assert year() == "L----OOO"
    say("Graz", 4)
    assert year() == "L--GGOOO"


def test_what_an_erased_change_ended_stays_ended(scripted, say, year):
    _, second, erased, last = say("Lyon", 1), say("Oslo", 3), say("Graz", 5), say("Bern", 7)
    scripted.erase(erased.source_ids[0])
    scripted.undo(verdict_id(last))
    assert year() == "LLOO----"
    scripted.undo(verdict_id(second))
    assert year() == "LLLL----"


def test_erasing_a_repeat_that_came_first_loses_nothing(scripted, say, year):
    _, repeat, _ = say("Lyon", 1), say("Oslo", 6), say("Oslo", 3)
    scripted.erase(repeat.source_ids[0])
    assert year() == "LLOOOOOO"


def test_a_late_repeat_counts_beside_a_version_that_cannot_start_sooner(scripted, say, year):
    _, erased, _ = say("Lyon", 1), say("Graz", 2), say("Oslo", 6)
    scripted.erase(erased.source_ids[0])
    say("Oslo", 4)
    assert year() == "L--OOOOO"


def test_undo_finds_a_repeat_that_a_late_report_moved(scripted, say, year):
    _, fifth, seventh, _ = say("Oslo", 1), say("Oslo", 5), say("Oslo", 7), say("Graz", 3)
    scripted.undo(verdict_id(fifth))
    assert year() == "OOGGGGOO"
    scripted.undo(verdict_id(seventh))
    assert year() == "OOGGGGGG"


def test_undoing_repeats_that_backdated_a_fact_in_any_order(scripted, say, year):
    _, fourth, second = say("Oslo", 6), say("Oslo", 4), say("Oslo", 2)
    scripted.undo(verdict_id(fourth))
    assert year() == "-OOOOOOO"
    scripted.undo(verdict_id(second))
    say("Graz", 8)
    assert year() == "-----OOG"


def test_undoing_a_repeat_keeps_the_start_that_a_fact_states(scripted, user):
    def say(day):
        return scripted.add("I keep bees since 2019.", user_id=user, memory_at=day)

    _, repeat = say("2024-06-01"), say("2024-02-01")
    scripted.undo(verdict_id(repeat))
    [fact] = scripted.list(user)
    assert (fact.valid_from, fact.memory_at.month) == (datetime(2019, 1, 1, tzinfo=UTC), 6)


def test_a_fact_whose_last_source_was_undone_goes_with_that_turn(scripted, user, say):
    first, repeat = say("Oslo", 1), say("Oslo", 2)
    scripted.erase(first.source_ids[0])
    scripted.undo(verdict_id(repeat))
    scripted.erase(repeat.source_ids[0])
    assert contents(scripted.list(user, include_history=True)) == []


def test_undo_does_not_restore_a_turn_whose_words_are_erased(scripted, user, say):
    said, _ = say("Oslo", 1), say("Graz", 2)
    deletion = scripted.delete(said.source_ids[0])
    scripted.erase(said.memories[0].memory_id)
    scripted.undo(deletion.verdict_id)
    assert scripted.get(said.source_ids[0]).status == "archived"


def test_undo_does_not_restore_a_pattern_whose_evidence_is_gone(scripted, user, say):
    *_, last = [say(city, month) for month, city in enumerate(["Oslo", "Graz", "Lyon", "Bern"], 1)]
    scripted.digest(user)
    [pattern] = scripted.list(user, layers=["L3"])
    assert scripted.cypher("evidence", memory_id=pattern.memory_id)[0]["turns"] == [
        "My city is Oslo."
    ]
    deletion = scripted.delete(pattern.memory_id)
    scripted.delete(last.memories[0].memory_id)
    scripted.undo(deletion.verdict_id)
    assert not scripted.list(user, layers=["L3"])


def test_late_reports_find_their_places_in_a_long_chain(scripted, user):
    def tell(*reports):
        said = [
            {"role": "user", "content": f"My city is {city}.", "at": at} for city, at in reports
        ]
        scripted.add(messages=said, user_id=user)

    tell(("Graz", "1979-01-01"))
    tell(*((["Oslo", "Lyon"][year % 2], f"{year}-01-01") for year in range(1980, 2020)))
    late = [("Oslo", "1979-06-01"), ("Bern", "2001-06-01"), ("Oslo", "2019-06-01")]
    tell(*late)
    for city, at in late:
        true = scripted.cypher("state_on", user_id=user, at=at)
        assert [row["content"] for row in true] == [f"My city is {city}."]
    assert contents(scripted.list(user)) == ["My city is Oslo."]
