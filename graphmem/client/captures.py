"""Stores what hooks captured. Each message has an id, so a second try stores nothing twice."""

import json
import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from attrs import frozen
from filelock import FileLock

from graphmem.client.engine import Engine
from graphmem.errors import ConflictError, InvalidInputError
from graphmem.inputs import Scope
from graphmem.settings import Settings
from graphmem.transfer.warm_folder import Json, WarmFolder, belonging_to, short_name, write_json

logger = logging.getLogger("graphmem")


def destination(settings: Settings) -> Json:
    """Where and how captures are stored under these settings."""
    store = [settings.uri, settings.database] if settings.uri else str(settings.folder)
    return {
        "store": short_name(store),
        "app_id": settings.default_app_id,
        "coding": settings.coding_enabled,
    }


@frozen
class Captures:
    engine: Engine
    folder: WarmFolder
    app_id: str
    coding: bool

    @classmethod
    def of(cls, engine: Engine, folder: WarmFolder) -> "Captures":
        return cls(engine, folder, engine.settings.default_app_id, engine.settings.coding_enabled)

    def store(self, capture: Json) -> Json:
        """Returns a receipt, which has no text: the scope, and the turns still to be judged."""
        messages, where = capture["messages"], capture["scope"]
        place = capture["workspace"] if self.coding else {}
        if not self.coding:
            messages = [
                {key: value for key, value in message.items() if key != "tool_calls"}
                for message in messages
                if message["role"] != "tool" and message.get("content")
            ]

        def add(some: list[Json]) -> list[str]:
            try:
                said = None, some, where.get("session_id"), None, None, None
                batch = self.engine.batch(self._scope(where), *said, **place)
                return self.engine.writer.add(batch, "later").pending
            except (InvalidInputError, ConflictError) as error:
                if len(some) > 1:  # one bad message must not cost the others
                    return [key for one in some for key in add([one])]
                kept = self.folder.keep_refused(capture | {"messages": some}, str(error))
                logger.warning("a message was refused, and is kept in %s: %s", kept, error)
                return []

        pending = [key for exchange in _exchanges(messages) for key in add(exchange)]
        return {"scope": where, "pending": pending}

    def deliver(self, path: Path) -> Json:
        """Store a queued capture, and leave its receipt in its place."""
        # Locked, or another process that had read it could store it again after an erasure.
        with FileLock(self.folder.queue_lock):
            queued: Json = json.loads(path.read_bytes())
            if "messages" in queued:
                write_json(path, queued := self.store(queued))
            return queued

    def judge(self, receipt: Json) -> bool:
        """False if a model failed."""
        ids = receipt["pending"]
        return not (ids and self.engine.writer.judge(self._scope(receipt["scope"]), ids).pending)

    def _scope(self, where: Json) -> Scope:
        return self.engine.scope(where["user_id"], self.app_id, where.get("agent_id"))


def empty_hook_folders(engine: Engine, user_id: str, *, judge: bool = True) -> None:
    """Before an erasure: store this user's queued turns, so that it reaches them, and drop the
    refused ones. Only once a turn is judged does it cite the facts that it repeats.
    """
    # Settings say nothing of where a caller's own driver leads.
    if not engine.database.uri:
        return
    ours = destination(engine.settings)["store"]
    for folder in WarmFolder.existing():
        bound = folder.destination()
        if bound.get("store") != ours:
            continue
        captures, receipts = Captures(engine, folder, bound["app_id"], bound["coding"]), []
        for path in belonging_to(user_id, folder.queued()):
            with suppress(FileNotFoundError):  # its own process was quicker
                receipts.append(captures.deliver(path))
        if judge:
            # The first failure ends it: an erasure must not wait for a model that is down.
            all(map(captures.judge, receipts))
        folder.drop_refused(user_id)
        folder.drop_drafts()


def _exchanges(messages: list[Json]) -> Iterator[list[Json]]:
    """Each prompt with all that answered it, so that a call and its result stay together."""
    starts = [index for index, said in enumerate(messages) if said["role"] == "user" or not index]
    for start, end in zip(starts, [*starts[1:], len(messages)], strict=False):
        yield messages[start:end]
