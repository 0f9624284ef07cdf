"""Stores what hooks captured. Each message has an id, so a second try stores nothing twice."""

import json
import logging
import time
from collections.abc import Iterator
from pathlib import Path

from graphmem.client.sync import SyncMemoryClient
from graphmem.errors import ConflictError, InvalidInputError
from graphmem.integrations.warm.folder import Json, WarmFolder, short_name, write_json

logger = logging.getLogger("graphmem")
RETRY_SECONDS = 60


def store(client: SyncMemoryClient, capture: Json, folder: WarmFolder) -> bool:
    """False if a model failed, so that some turns are stored but not yet judged."""
    messages, where = capture["messages"], capture["scope"]
    if client.settings.coding_enabled:
        where = where | capture["workspace"]
    else:
        messages = [
            {key: value for key, value in message.items() if key != "tool_calls"}
            for message in messages
            if message["role"] != "tool" and message.get("content")
        ]

    def add(some: list[Json]) -> bool:
        try:
            return not client.add(messages=some, **where).pending
        except (InvalidInputError, ConflictError) as error:
            if len(some) > 1:  # one bad message must not cost the others
                return all([add([one]) for one in some])  # noqa: C419 (every one is tried)
            kept = folder.refused / f"{short_name(where, some)}.json"
            write_json(kept, capture | {"messages": some, "error": str(error)})
            logger.warning("a message was refused, and is kept in %s: %s", kept, error)
            return True

    judged = [add(exchange) for exchange in _exchanges(messages)]
    return all(judged)


def _exchanges(messages: list[Json]) -> Iterator[list[Json]]:
    """Each prompt with all that answered it: what a procedure is learnt from."""
    starts = [index for index, said in enumerate(messages) if said["role"] == "user" or not index]
    for start, end in zip(starts, [*starts[1:], len(messages)], strict=False):
        yield messages[start:end]


class Queue:
    """A capture leaves the folder only when it is stored and judged."""

    def __init__(self, client: SyncMemoryClient, folder: WarmFolder) -> None:
        self._client, self._folder = client, folder
        self._not_before: dict[Path, float] = {}

    def drain(self) -> None:
        for path in self._folder.queued():
            if time.monotonic() < self._not_before.get(path, 0):
                continue
            self._not_before.pop(path, None)
            try:
                if store(self._client, json.loads(path.read_bytes()), self._folder):
                    path.unlink()
                    continue
            except Exception:
                logger.exception("%s is not stored yet", path)
            self._not_before[path] = time.monotonic() + RETRY_SECONDS
