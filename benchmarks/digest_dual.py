"""Times add and search with and without a background digest of their scope.

Rounds of the two alternate, with an idle one first and last, so that warm-up and the growth of the
scope favour neither. One client makes every timed call; another, in the same process, digests.
"""

import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from unittest import mock

import numpy as np

from benchmarks.fill import NAMES, Filler, question
from benchmarks.hook import PLACES, THINGS
from graphmem import SyncMemoryClient
from graphmem.digest.digester import Digester

WARM_UP_SECONDS, IDLE_SECONDS = 10, 8
# Between turns. With none the digest would mostly wait, and seldom be caught at work.
LONGEST_PAUSE_SECONDS = 0.3
Turn = tuple[float, float]  # seconds to add, and to search


def statement(chance: random.Random) -> str:
    return "I bought a {} from {} in {}.".format(*map(chance.choice, (THINGS, NAMES, PLACES)))


def timed_turns(client: SyncMemoryClient, user_id: str, over: Callable[[], bool]) -> list[Turn]:
    chance, turns = random.Random(), []

    def timed(call: Callable[..., object], text: str) -> float:
        time.sleep(chance.uniform(0, LONGEST_PAUSE_SECONDS))
        began = time.perf_counter()
        call(text, user_id=user_id)
        return time.perf_counter() - began

    while not over():
        turns.append((timed(client.add, statement(chance)), timed(client.search, question(chance))))
    return turns


def after(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() > end


@contextmanager
def digest_under_way(folder: str, user_id: str) -> Iterator[Callable[[], bool]]:
    """Yields a test of whether it has ended."""
    began, ended, run = threading.Event(), threading.Event(), Digester.run

    def noted_run(digester: Digester, most_facts: int | None) -> None:
        began.set()
        started = time.perf_counter()
        try:
            run(digester, most_facts)
        finally:
            ended.set()
        print(f"a digest: {time.perf_counter() - started:.0f} s, {len(digester.created)} patterns")

    with (
        mock.patch.object(Digester, "run", noted_run),
        SyncMemoryClient(storage_dir=folder, mode="dual") as client,
    ):
        client.add(statement(random.Random()), user_id=user_id)
        began.wait()
        yield ended.is_set


def dual(folder: str, count: int, seconds: float) -> None:
    user_id = f"dual-{count}"
    with SyncMemoryClient(storage_dir=folder) as client:
        Filler(client).fill({user_id: count})
        client.add(statement(random.Random()), user_id=user_id)  # loads the models
        timed_turns(client, user_id, after(WARM_UP_SECONDS))
        enough = after(seconds)
        idle, digesting = timed_turns(client, user_id, after(IDLE_SECONDS)), []
        while not (digesting and enough()):
            with digest_under_way(folder, user_id) as ended:
                digesting += timed_turns(client, user_id, ended)
            idle += timed_turns(client, user_id, after(IDLE_SECONDS))
    print(f"| {count:,} memories | turns | add, p50 | p95 | search, p50 | p95 |")
    for label, turns in (("No digest", idle), ("A digest under way", digesting)):
        cells = [f"{1000 * each:.0f} ms" for each in np.percentile(turns, [50, 95], axis=0).T.flat]
        print(f"| {label} | {len(turns)} | {' | '.join(cells)} |")
