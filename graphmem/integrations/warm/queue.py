"""Works through the queue of a warm process."""

import logging
import time
from pathlib import Path

from graphmem.client.captures import Captures
from graphmem.client.sync import SyncMemoryClient
from graphmem.transfer.warm_folder import WarmFolder

logger = logging.getLogger("graphmem")
RETRY_SECONDS = 60


class Queue:
    """A capture loses its text once it is stored, and leaves the folder once it is judged."""

    def __init__(self, client: SyncMemoryClient, folder: WarmFolder) -> None:
        self._captures = Captures.of(client.engine, folder)
        self._not_before: dict[Path, float] = {}

    def drain(self) -> None:
        for path in self._captures.folder.queued():
            if time.monotonic() < self._not_before.get(path, 0):
                continue
            self._not_before.pop(path, None)
            try:
                if self._captures.judge(self._captures.deliver(path)):
                    path.unlink()
                    continue
            except Exception:
                logger.exception("%s is not stored yet", path)
            self._not_before[path] = time.monotonic() + RETRY_SECONDS
