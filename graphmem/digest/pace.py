"""Keeps a background digest out of the way: short steps, each taken when the process is idle.

A lower priority would not do: the interpreter, the models and Neo4j serve all threads alike.
"""

import threading
import time
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
# Longer than a query, during which a caller uses no CPU.
WATCH_SECONDS = 0.05
IDLE_SHARE = 0.02
# So that a digest ends even in a process that is never idle.
MOST_WAIT_SECONDS = 0.5


class Pace:
    """`waited` totals the seconds spent giving way. Once `hurry` is set, there is no more of it."""

    def __init__(self) -> None:
        self.waited = 0.0
        self.hurry = threading.Event()

    def wait_until_idle(self) -> None:
        started = time.monotonic()
        while time.monotonic() - started < MOST_WAIT_SECONDS:
            before = _cpu_of_other_threads()
            if self.hurry.wait(WATCH_SECONDS):
                break
            if _cpu_of_other_threads() - before < IDLE_SHARE * WATCH_SECONDS:
                break
        self.waited += time.monotonic() - started


# Only the background's thread has one.
PACE = ContextVar[Pace | None]("pace", default=None)


def give_way() -> None:
    if pace := PACE.get():
        pace.wait_until_idle()


def pages(items: Sequence[T], size: int, *, step: int) -> Iterator[Sequence[T]]:
    """`size` items at a time; in the background `step` items, each time after giving way."""
    pace, start = PACE.get(), 0
    while start < len(items):
        give_way()
        end = start + (step if pace and not pace.hurry.is_set() else size)
        yield items[start:end]
        start = end


def _cpu_of_other_threads() -> float:
    return time.process_time() - time.thread_time()
