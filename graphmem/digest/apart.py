"""Mines in a process of its own, so that the caller's threads need not share the interpreter."""

import io
import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

import psutil

from graphmem.digest.facts import Fact, Finding
from graphmem.digest.mine import mine
from graphmem.digest.pace import pages
from graphmem.errors import GraphMemError

STEP = 500


def mine_apart(facts: Sequence[Fact], now: datetime) -> list[Finding]:
    parts = [pickle.dumps(page) for page in pages(facts, len(facts), step=STEP)]
    # Not multiprocessing, whose child would run the caller's script again.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ
        | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"}
        | {"OPENBLAS_NUM_THREADS": "1"},
    ) as child:
        # From here, so that its imports too run at the lowest priority.
        with suppress(psutil.Error):
            psutil.Process(child.pid).nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
        answer, complaint = child.communicate(pickle.dumps((now, parts)))
    if child.returncode:
        raise GraphMemError(f"mining failed ({child.returncode}): {complaint[-500:]!r}")
    return list(_Answer(answer, facts).load())


class _Reply(pickle.Pickler):
    """Names each fact by its id: the caller has them, and reading copies would hold it up."""

    def persistent_id(self, value: object) -> str | None:
        return value.memory_id if isinstance(value, Fact) else None


class _Answer(pickle.Unpickler):
    def __init__(self, answer: bytes, facts: Sequence[Fact]) -> None:
        super().__init__(io.BytesIO(answer))
        self._facts = {fact.memory_id: fact for fact in facts}

    def persistent_load(self, memory_id: str) -> Fact:
        return self._facts[memory_id]


if __name__ == "__main__":
    _now, _pages = pickle.load(sys.stdin.buffer)
    _facts = [fact for page in _pages for fact in pickle.loads(page)]
    _Reply(sys.stdout.buffer).dump(mine(_facts, _now))
