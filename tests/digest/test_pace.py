import itertools
import threading
import time

import pytest

from graphmem import SyncMemoryClient
from graphmem.digest import background, digester, load, pace
from graphmem.inputs import Scope
from tests.digest.story import about, patterns, tell
from tests.scripted import ScriptedExtractor


@pytest.fixture
def busy_for(monkeypatch):
    """Has other threads seem to work through that many looks. Returns a list of the readings."""
    monkeypatch.setattr(pace, "WATCH_SECONDS", 0.001)

    def seem(looks):
        readings = []

        def read():
            readings.append(min(len(readings), 2 * looks))
            return readings[-1]

        monkeypatch.setattr(pace, "_cpu_of_other_threads", read)
        return readings

    return seem


def test_a_step_waits_for_other_threads_but_not_for_ever(busy_for, monkeypatch):
    monkeypatch.setattr(pace, "MOST_WAIT_SECONDS", 60)
    readings = busy_for(3)
    pace.Pace().wait_until_idle()
    assert len(readings) == 2 * 4

    monkeypatch.setattr(pace, "MOST_WAIT_SECONDS", 0.01)
    busy_for(float("inf"))
    pace.Pace().wait_until_idle()


def test_closing_ends_the_waiting(busy_for, monkeypatch):
    monkeypatch.setattr(background, "QUIET_SECONDS", 0)
    monkeypatch.setattr(pace, "MOST_WAIT_SECONDS", 30)
    busy_for(float("inf"))
    began, sizes = threading.Event(), []

    def digest(scope, closing):
        began.set()
        sizes.extend(map(len, pace.pages(range(10), 5, step=1)))

    running, started = background.Background(digest), time.monotonic()
    running.notice(Scope("app", "user"))
    began.wait()
    running.close()
    assert sizes == [5, 5] and time.monotonic() - started < 30


def test_a_digest_that_was_overtaken_is_tried_again(monkeypatch):
    monkeypatch.setattr(background, "QUIET_SECONDS", 0)
    outcomes, finished = [True, False], threading.Event()

    def digest(scope, closing):
        if outcomes[-1]:
            finished.set()
        return outcomes.pop()

    running = background.Background(digest)
    running.notice(Scope("app", "user"))
    assert finished.wait(30)
    running.close()


def test_the_background_reads_and_embeds_in_steps_between_waits(
    connection, judge, scripted, user, monkeypatch
):
    tell(scripted, user, *about("Priya")[:3], *about("Tomas")[:2])
    monkeypatch.setattr(background, "QUIET_SECONDS", 0)
    monkeypatch.setattr(load, "STEP", 2)
    steps, done, note = [], threading.Event(), digester.Digester._note
    monkeypatch.setattr(pace.Pace, "wait_until_idle", lambda self: steps.append("wait"))
    monkeypatch.setattr(digester.Digester, "_note", lambda *given: (note(*given), done.set()))
    providers = {"extractor": ScriptedExtractor(), "judge": judge}
    with SyncMemoryClient(**connection, **providers, mode="dual") as dual:
        database, space = dual.engine.database, dual.engine.space
        read, embed = database.read, space.embed

        def noted_read(name, **values):
            steps.extend([name] if name in ("digest/facts", "digest/vectors") else [])
            return read(name, **values)

        def noted_embed(texts):
            steps.extend("embed" for text in texts if "comes up often" in text)
            return embed(texts)

        monkeypatch.setattr(database, "read", noted_read)
        monkeypatch.setattr(space, "embed", noted_embed)
        tell(dual, user, about("Tomas")[2], first=50)
        assert done.wait(60)
    work = [step for step in steps if step != "wait"]
    assert work == ["digest/facts"] * 3 + ["digest/vectors"] * 3 + ["embed"] * 2
    assert all("wait" in pair for pair in itertools.pairwise(steps))
    assert len(patterns(scripted, user, kind="key_entity")) == 2
