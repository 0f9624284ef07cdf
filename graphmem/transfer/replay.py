"""Adds a history's messages, passing over what an earlier run stored and judged."""

from collections.abc import Callable, Sequence
from typing import Any

from attrs import frozen
from tqdm import tqdm

from graphmem.errors import ConflictError
from graphmem.model import WriteResult
from graphmem.store.database import Database
from graphmem.transfer.reports import Imported
from graphmem.transfer.said import Said
from graphmem.write.turns import Batch, is_replay

Add = Callable[..., WriteResult]


@frozen
class Replay:
    """`batch_of` takes the arguments of `add`, and gives the turns that it would store."""

    database: Database
    batch_of: Callable[..., Batch]
    add: Add
    add_raw: Add

    def run(self, kind: str, batches: Sequence[list[Said]]) -> Imported:
        scopes, unfinished, added, stored = set(), [], 0, 0
        for some in batches:
            batch = self.batch_of(**_arguments(some))
            judged = self._stored(batch, some)
            scopes.add(batch.scope)
            added, stored = added + len(batch.messages) - len(judged), stored + len(judged)
            if sum(judged) < len(batch.messages):
                unfinished.append(some)
        pending, error = 0, None
        total = sum(map(len, unfinished))
        with tqdm(desc="Importing", total=total, unit=" messages", delay=1) as bar:
            for some in unfinished:
                # Once a model fails, the rest are only stored, to be judged later in their order.
                result = (self.add_raw if error else self.add)(**_arguments(some))
                pending, error = pending + len(result.pending), error or result.error
                bar.update(len(some))
        return Imported(kind, len(scopes), added, stored, pending, error)

    def _stored(self, batch: Batch, some: list[Said]) -> list[bool]:
        """For each turn that the store holds already, whether it is judged."""
        rows = self.database.read("transfer/turns", scope=batch.scope.key, ids=list(batch.messages))
        for row in rows:
            message = batch.messages[row["id"]]
            if not is_replay(row, message):
                said = next((s for s in some if s.message["id"] == message.message_id), some[0])
                raise ConflictError(
                    f"{said.node.place}: session {batch.session_id!r} already has a message "
                    f"{message.message_id!r} with other text, so nothing was imported. If this is "
                    "another conversation, give it a session_id of its own"
                )
        return [not row["pending"] for row in rows]


def _arguments(some: list[Said]) -> dict[str, Any]:
    names = ("user_id", "app_id", "agent_id", "session_id", "metadata")
    return {name: getattr(some[0], name) for name in names} | {
        "messages": [said.message for said in some]
    }
