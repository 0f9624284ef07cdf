"""Mines in a process of its own, so that the caller's threads need not share the interpreter."""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from datetime import datetime

import psutil

from graphmem.digest.facts import Fact, Finding
from graphmem.digest.mine import mine
from graphmem.errors import GraphMemError


def mine_apart(facts: Sequence[Fact], now: datetime) -> list[Finding]:
    # Not multiprocessing, whose child would run the caller's script again.
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps((facts, now)),
        capture_output=True,
        env=os.environ
        | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"}
        | {"OPENBLAS_NUM_THREADS": "1"},
    )
    if done.returncode:
        raise GraphMemError(f"mining failed ({done.returncode}): {done.stderr[-500:]!r}")
    return list(pickle.loads(done.stdout))


if __name__ == "__main__":
    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    pickle.dump(mine(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
