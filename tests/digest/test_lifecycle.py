import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from graphmem import InvalidInputError, SyncMemoryClient
from graphmem.digest import background, digester
from tests.digest.story import about, patterns, tell
from tests.scripted import ScriptedExtractor, contents

CITIES = [f"My city is {city}." for city in ("Leeds", "Porto", "Oslo")]


def test_a_pattern_waits_for_evidence_then_grows_and_a_second_run_changes_nothing(scripted, user):
    said = about("Priya")
    tell(scripted, user, *said[:2])
    assert scripted.digest(user).created == []

    tell(scripted, user, said[2], first=14)
    [first] = scripted.digest(user).created
    assert (first.layer, first.kind) == ("L3_DERIVED", "key_entity")
    assert first.content == "Priya comes up often (3 mentions, 2024-01-01 to 2024-01-15)."
    assert contents(scripted.explain(first.memory_id).evidence) == said[:3]
    for _ in range(2):
        again = scripted.digest(user)
        assert (again.processed, again.created, again.retired) == (0, [], [])

    tell(scripted, user, said[3], first=21)
    result = scripted.digest(user)
    assert result.processed == 1
    assert [old.status for old in result.retired] == ["superseded"]
    assert [v.memory_id for v in result.created[0].evolution_chain[1:]] == [first.memory_id]
    assert scripted.check(user) == []


def test_drift_is_history_and_goes_with_the_value_that_it_calls_current(scripted, user):
    tell(scripted, user, *CITIES)
    [drift] = scripted.digest(user).created
    present, past = drift.content.split("No longer true:")
    assert "Oslo" in present and "Leeds" in past and "Porto" in past
    assert "Leeds" not in present and "Porto" not in present

    tell(scripted, user, CITIES[0], first=40)
    assert scripted.get(drift.memory_id).status == "archived"
    [back] = scripted.digest(user).created
    assert "3 times" in back.content and "a return to how it was on 2024-01-01" in back.content
    assert "Leeds" not in back.content.split("No longer true:")[1]
    assert scripted.check(user) == []


def test_erased_words_survive_in_no_version(scripted, user, stored_anywhere):
    facts = tell(scripted, user, "My city is Zzyzxville.", *CITIES)
    scripted.digest(user)
    tell(scripted, user, "My city is Turin.", first=60)
    scripted.digest(user)
    scripted.erase(facts[0].memory_id)
    assert not stored_anywhere("Zzyzxville")
    assert "3 times" in scripted.digest(user).created[0].content


@pytest.mark.parametrize("remove", ["delete", "erase"])
def test_a_removed_pattern_returns_only_on_new_evidence(scripted, user, remove):
    said = about("Priya")
    tell(scripted, user, *said[:3])
    [pattern] = scripted.digest(user).created
    getattr(scripted, remove)(pattern.memory_id)
    assert scripted.digest(user).created == []
    tell(scripted, user, said[3], first=30)
    assert scripted.digest(user).created == []
    tell(scripted, user, said[4], first=40)
    assert "5 mentions" in scripted.digest(user).created[0].content


@pytest.mark.parametrize("remove", ["delete", "erase"])
def test_a_fact_removed_during_mining_is_not_quoted(scripted, user, monkeypatch, remove):
    waiting, mine = tell(scripted, user, *CITIES)[-1:], digester.mine

    def overtaken(*arguments):
        findings = mine(*arguments)
        while waiting:
            assert "Oslo" in findings[0].text
            getattr(scripted, remove)(waiting.pop().memory_id)
        return findings

    monkeypatch.setattr(digester, "mine", overtaken)
    assert scripted.digest(user).processed == 1
    assert patterns(scripted, user, include_history=True) == []


def test_two_digests_at_once_store_each_pattern_once(scripted, user, monkeypatch):
    tell(scripted, user, *CITIES)
    both, mine = threading.Barrier(2), digester.mine

    def together(*arguments):
        both.wait(60)
        monkeypatch.setattr(digester, "mine", mine)
        return mine(*arguments)

    monkeypatch.setattr(digester, "mine", together)
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(scripted.digest, [user, user]))
    assert sorted(len(result.created) for result in results) == [0, 1]
    assert len(patterns(scripted, user, include_history=True)) == 1


def test_a_long_run_shows_a_progress_bar(scripted, user, monkeypatch, capsys):
    tell(scripted, user, *CITIES)
    monkeypatch.setattr(digester, "BAR_AFTER_SECONDS", 0)
    scripted.digest(user)
    assert "Digesting: 100%" in capsys.readouterr().err


def test_speakers_stay_apart(scripted, user):
    tell(scripted, user, *["I went swimming."] * 4, name="Ana")
    tell(scripted, user, *["I went swimming."] * 2, name="Ben", first=28)
    [habit] = scripted.digest(user).created
    assert habit.content.startswith("Ana: A habit, every week, mostly on Mondays (4 times")
    assert {source.speaker for source in habit.sources} == {"Ana"}


def test_an_agenda_moves_on_when_a_date_passes_with_no_write(scripted, user, monkeypatch):
    soon = datetime.now(UTC) + timedelta(days=3)
    scripted.add(f"We will sign the lease on {soon:%Y-%m-%d}.", user_id=user)
    scripted.add("We will see the eclipse on 2090-09-23.", user_id=user)
    [agenda] = scripted.digest(user).created
    assert "Overdue" not in agenda.content
    assert agenda.valid_until.date() == (soon + timedelta(days=1)).date()

    class Later(datetime):
        @classmethod
        def now(cls, tz=None):
            return soon + timedelta(days=2)

    monkeypatch.setattr(digester, "datetime", Later)
    coming, overdue = scripted.digest(user).created[0].content.split("Overdue")
    assert "eclipse" in coming and "lease" in overdue


def test_without_a_user_it_takes_every_scope_of_the_app(scripted, user):
    for name in ("ana", "ben"):
        tell(scripted, name, *CITIES, app_id=user)
    tell(scripted, "ana", *CITIES, app_id=f"{user}-other")
    result = scripted.digest(app_id=user)
    assert result.processed == 2
    assert [(p.app_id, p.user_id) for p in result.created] == [(user, "ana"), (user, "ben")]
    assert scripted.digest(user).processed == 0
    with pytest.raises(InvalidInputError, match="user_id"):
        scripted.digest("")


def test_dual_mode_digests_unasked(connection, judge, scripted, user, monkeypatch):
    monkeypatch.setattr(background, "QUIET_SECONDS", 0.05)
    monkeypatch.setattr(digester, "FACTS_TO_MINE_APART", 4)
    providers = {"extractor": ScriptedExtractor(), "judge": judge}
    with SyncMemoryClient(**connection, **providers, mode="dual") as dual:
        tell(dual, user, *CITIES)
        deadline = time.monotonic() + 120
        while not patterns(dual, user) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert [pattern.kind for pattern in patterns(dual, user)] == ["drift"]
        tell(dual, user, *about("Priya")[:3])
    assert sorted(pattern.kind for pattern in patterns(scripted, user)) == ["drift", "key_entity"]
    assert scripted.digest(user).processed == 0
