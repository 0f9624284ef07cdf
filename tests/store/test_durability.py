"""Failures, retries and races."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from graphmem import ConflictError, SyncMemoryClient
from graphmem.providers.choose import choose_providers
from tests.scripted import ScriptedExtractor, ScriptedJudge, contents


def broken(*_):
    raise RuntimeError("out of order")


def test_a_failed_judge_leaves_the_turn_pending_until_a_retry(scripted, judge, user):
    scripted.add("My city is Oslo.", user_id=user)
    judge.before_answering = broken
    failed = scripted.add("My city is Graz.", user_id=user, request_id="r")
    assert failed.pending == failed.source_ids
    assert "out of order" in failed.error
    assert scripted.get(failed.source_ids[0]).status == "unjudged"
    judge.before_answering = lambda: None
    retried = scripted.add("My city is Graz.", user_id=user, request_id="r")
    assert (retried.source_ids, retried.pending) == (failed.source_ids, [])
    assert contents(scripted.list(user)) == ["My city is Graz."]


def test_a_failed_embedder_loses_no_turn(connection, scripted, user):
    embedder = choose_providers(scripted.settings).embedder
    embedder.embed = broken
    with SyncMemoryClient(**connection, embed=embedder) as failing:
        assert failing.add("I keep bees.", user_id=user).pending
    assert contents(scripted.search("bees", user).hits) == ["I keep bees."]
    assert contents(scripted.distill(user).memories) == ["I keep bees."]
    assert "vector" in scripted.search("养蜂", user, kind="turn").hits[0].signals


def test_raw_then_distill_and_background_then_flush(scripted, user):
    assert scripted.add_raw("My city is Oslo.", user_id=user).pending
    assert scripted.add("My city is Graz.", user_id=user, wait=False).pending
    assert scripted.flush().pending == []
    assert len(scripted.distill(user).source_ids) == 1
    assert contents(scripted.list(user)[0].evolution_chain) == [
        "My city is Graz.",
        "My city is Oslo.",
    ]
    assert scripted.distill(user).source_ids == []


def test_flush_reports_what_the_background_could_not_judge(scripted, judge, user):
    judge.before_answering = broken
    result = scripted.add("My city is Oslo. My city is Graz.", user_id=user, wait=False)
    assert scripted.flush().pending == result.source_ids


def test_a_message_id_is_stored_once_a_session(scripted, user):
    one = {"role": "user", "content": "I keep bees.", "id": "m1"}
    two = {
        "role": "user",
        "content": [{"type": "text", "text": "I row."}, {"type": "image_url"}],
        "id": 2,
    }
    ignored = [{"role": "system", "content": "Be brief."}, {"role": "assistant", "content": None}]
    scripted.add(messages=[one], user_id=user, session_id="s")
    assert contents(
        scripted.add(messages=[one, *ignored, two], user_id=user, session_id="s").memories
    ) == ["I row."]
    assert [turn.message_id for turn in scripted.list(user, layers=["L0"])] == ["2", "m1"]
    with pytest.raises(ConflictError, match="m1"):
        scripted.add(messages=[one | {"content": "Other."}], user_id=user, session_id="s")


def test_a_writer_that_loses_judges_only_what_changed(connection, scripted, judge, user):
    scripted.add("I keep bees.", user_id=user)
    with SyncMemoryClient(
        **connection, extractor=ScriptedExtractor(), judge=ScriptedJudge()
    ) as rival:

        def race_once():
            judge.before_answering = lambda: None
            rival.add("My city is Oslo.", user_id=user, memory_at="2090-01-01")

        judge.before_answering = race_once
        scripted.add("My city is Graz.", user_id=user, memory_at="2091-01-01")
    assert [pair.earlier for pair in judge.asked] == ["I keep bees.", "My city is Oslo."]
    assert contents(scripted.list(user)) == ["My city is Graz.", "I keep bees."]


def test_a_slow_writer_does_not_starve(connection, scripted, judge, user):
    scripted.add("My city is Oslo.", user_id=user)
    done = threading.Event()

    def keep_writing():
        with SyncMemoryClient(
            **connection, extractor=ScriptedExtractor(), judge=ScriptedJudge()
        ) as rival:
            for number in range(2000):
                rival.add(f"My city is Town{number}.", user_id=user)
                if done.is_set():
                    return True
        return False

    with ThreadPoolExecutor() as pool:
        still_writing = pool.submit(keep_writing)
        judge.before_answering = lambda: done.wait(1)
        result = scripted.add("My city is Graz.", user_id=user, memory_at="2090-01-01")
        done.set()
        assert still_writing.result()
    assert scripted.list(user) == result.memories


WRITERS = """
import sys
from concurrent.futures import ThreadPoolExecutor
from graphmem import SyncMemoryClient
from tests.scripted import ScriptedExtractor, ScriptedJudge

user, process = sys.argv[1:]
with SyncMemoryClient(extractor=ScriptedExtractor(), judge=ScriptedJudge()) as client:
    def write(thread):
        for text in ("My locker is 214.", f"My city is Town{process}x{thread}."):
            assert not client.add(text, user_id=user).pending
    list(ThreadPoolExecutor(4).map(write, range(4)))
"""


def test_sixteen_writers_in_four_processes(scripted, user, environment):
    scripted.add("My city is Oslo.", user_id=user)
    command = [sys.executable, "-c", WRITERS, user]
    writers = [subprocess.Popen([*command, str(n)], env=environment) for n in range(4)]
    while any(writer.poll() is None for writer in writers):
        for seen in (scripted.list(user), scripted.search("city", user, kind="profile").hits):
            assert sum("city" in memory.content for memory in seen) == 1
    assert [writer.returncode for writer in writers] == [0] * 4
    city, locker = sorted(scripted.list(user), key=lambda memory: memory.content)
    assert (len(city.evolution_chain), len(locker.evolution_chain), len(locker.sources)) == (
        17,
        1,
        16,
    )
