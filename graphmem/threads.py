"""Runs work beside the caller's own."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from typing import Any, Literal, TypeVar

T = TypeVar("T")
Pool = Literal["model", "query"]
# A model's thread computes. A query's mostly waits, and may itself start a model's.
_SIZES = {"model": min(os.cpu_count() or 1, 8), "query": 64}


@cache
def _pool(name: Pool, process: int) -> ThreadPoolExecutor:
    """A forked child needs pools of its own: its parent's threads did not come with it."""
    return ThreadPoolExecutor(_SIZES[name], thread_name_prefix=f"graphmem-{name}")


def start(pool: Pool, work: Callable[..., T], *arguments: Any) -> Callable[[], T]:
    """Returns a call that waits for the result."""
    try:
        future: Future[T] = _pool(pool, os.getpid()).submit(copy_context().run, work, *arguments)
    except RuntimeError:
        if threading.main_thread().is_alive():
            raise
        # The main thread has ended and pools take no more work, yet other threads go on.
        result = work(*arguments)
        return lambda: result
    return future.result
