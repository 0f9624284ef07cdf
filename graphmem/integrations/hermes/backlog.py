"""Writes that run in order, off the caller's thread."""

import threading
from collections import deque
from collections.abc import Callable

from graphmem import limits
from graphmem.errors import AuthenticationError, StoreError
from graphmem.integrations.person import logger


class Backlog:
    """A write that the store fails stays first in line, and is tried again with the next."""

    def __init__(self) -> None:
        self._writes: deque[Callable[[], object]] = deque()
        self._draining = threading.Lock()

    def add(self, write: Callable[[], object]) -> None:
        if len(self._writes) < limits.BACKGROUND_WRITES:
            self._writes.append(write)
        else:
            logger.error("a turn is not stored: %d wait for the store", len(self._writes))
        threading.Thread(target=self.drain, name="graphmem-hermes", daemon=False).start()

    def drain(self) -> int:
        """Returns how many writes are still waiting."""
        with self._draining:
            while self._writes:
                try:
                    self._writes[0]()
                except (StoreError, AuthenticationError) as error:
                    logger.warning("%d writes wait for the store: %s", len(self._writes), error)
                    break
                except Exception:
                    logger.exception("graphmem could not store a turn")
                self._writes.popleft()
            return len(self._writes)
