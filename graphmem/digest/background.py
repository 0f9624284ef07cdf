"""Runs digests unasked, once writes to a scope have paused."""

import logging
import threading
import time
from collections.abc import Callable

from graphmem.digest.pace import PACE, Pace
from graphmem.inputs import Scope

logger = logging.getLogger("graphmem")
QUIET_SECONDS, MOST_DELAY_SECONDS = 2.0, 60.0
# After a digest it rests this many times as long as it worked, to take little of the machine.
REST = 9


class Background:
    """`digest` takes the scope, and whether the client is closing. It says if it finished."""

    def __init__(self, digest: Callable[[Scope, bool], bool]) -> None:
        self._digest = digest
        self._written: dict[Scope, tuple[float, float]] = {}  # first and last, since its digest
        self._rested_at = 0.0
        self._closing = False
        self._pace = Pace()
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="graphmem-digest", daemon=True)
        self._thread.start()

    def notice(self, scope: Scope) -> None:
        with self._changed:
            now = time.monotonic()
            self._written[scope] = (self._written.get(scope, (now,))[0], now)
            self._changed.notify()

    def close(self) -> None:
        """Digests what is still waiting."""
        with self._changed:
            self._closing = True
            self._pace.hurry.set()
            self._changed.notify()
        self._thread.join()

    def _work(self) -> None:
        PACE.set(self._pace)
        while scope := self._next():
            started, self._pace.waited = time.monotonic(), 0.0
            try:
                if not (self._digest(scope, self._closing) or self._closing):
                    self.notice(scope)
            except Exception:
                logger.exception("a background digest failed; the next write starts another")
            worked = time.monotonic() - started - self._pace.waited
            self._rested_at = time.monotonic() + REST * worked

    def _next(self) -> Scope | None:
        with self._changed:
            while self._written or not self._closing:
                if not self._written:
                    self._changed.wait()
                    continue
                scope = min(self._written, key=self._due_at)
                wait = max(self._due_at(scope), self._rested_at) - time.monotonic()
                if wait <= 0 or self._closing:
                    del self._written[scope]
                    return scope
                self._changed.wait(wait)
        return None

    def _due_at(self, scope: Scope) -> float:
        first, last = self._written[scope]
        return min(last + QUIET_SECONDS, first + MOST_DELAY_SECONDS)
