"""Stores what was said (L0)."""

import json
import uuid
from collections.abc import Sequence
from datetime import tzinfo
from typing import Any

from attrs import asdict, frozen

from graphmem.errors import ConflictError
from graphmem.inputs import Message, Scope, facet, fingerprint, metadata_facets
from graphmem.model import Layer, Metadata
from graphmem.ports import Vectors
from graphmem.store.database import Run
from graphmem.store.nodes import POSITION_BITS, first_slot, sort_key, store_vectors, text_properties
from graphmem.store.schema import require_embedder
from graphmem.text.times import NEVER


def new_id() -> str:
    return str(uuid.uuid4())


@frozen
class Batch:
    """Messages bound for one session, each with the id that its turn will have."""

    scope: Scope
    session_id: str
    metadata: Metadata
    messages: dict[str, Message]

    @classmethod
    def of(
        cls,
        scope: Scope,
        session_id: str,
        request_id: str,
        metadata: Metadata,
        messages: Sequence[Message],
    ) -> "Batch":
        """A repeated message id or request id gives the same turn id, and so stores nothing."""
        by_id: dict[str, Message] = {}
        for index, message in enumerate(messages):
            if message.message_id:
                name = fingerprint(scope.key, "message", session_id, message.message_id)
            else:
                name = request_id and fingerprint(scope.key, "request", request_id, index)
            turn_id = str(uuid.uuid5(uuid.NAMESPACE_OID, name)) if name else new_id()
            if by_id.setdefault(turn_id, message).content != message.content:
                raise ConflictError(f"two different messages have the id {message.message_id!r}")
        return cls(scope, session_id, metadata, by_id)

    def nodes(self, zone: tzinfo, *, pending: bool = True) -> dict[str, dict[str, Any]]:
        scope = self.scope
        shared = {
            "scope": scope.key,
            "owner": scope.owner,
            "layer": Layer.RAW.value,
            "kind": "turn",
            "status": "unjudged" if pending else "current",
            "pending_in": scope.key if pending else None,
            "is_latest": True,
            "open_until": NEVER,
            "session_id": self.session_id,
            "metadata": json.dumps(self.metadata, ensure_ascii=False) if self.metadata else None,
            "facets": [
                facet("agent", scope.agent_id),
                facet("session", self.session_id),
                facet("kind", "turn"),
                *metadata_facets(self.metadata),
            ],
        }
        return {
            turn_id: shared
            | text_properties(scope.owner, said.content, said.role, said.at.astimezone(zone))
            | {"memory_id": turn_id, "message_id": said.message_id, "role": said.role}
            | {"speaker": said.speaker, "memory_at": said.at, "valid_from": said.at}
            for turn_id, said in self.messages.items()
        }


def is_replay(stored: Any, said: Message) -> bool:
    """Where a turn's words were erased, only its length is left to compare."""
    if stored["blanked"]:
        return bool(stored["length"] == len(said.content))
    return bool(stored["content"] == said.content)


def open_scope(run: Run, scope: Scope, first: int = 0, ids: Sequence[str] = ()) -> Any:
    """Create the scope if it is new. Returns its state, with the last turn of the session whose
    slots start at `first`, and those of `ids` that are stored.
    """
    [state] = run(
        "write/open_scope",
        scope={"key": scope.key, "owner": scope.owner, **asdict(scope)},
        layers=[layer.value for layer in Layer],
        slots={"first": first, "last": first + (1 << POSITION_BITS) - 1},
        ids=list(ids),
    )
    return state


def store_turns(
    run: Run,
    batch: Batch,
    nodes: dict[str, dict[str, Any]],
    vectors: Sequence[Vectors],
    embedder: str,
) -> list[str]:
    """Append the turns that are new, within a transaction. Returns those still to be judged.

    `vectors` is empty if the embedder failed: the turns are kept all the same.
    """
    scope, first = batch.scope, first_slot(batch.scope.key, batch.session_id)
    state = open_scope(run, scope, first, list(nodes))
    require_embedder(state["store"], embedder)
    stored = {turn["memory_id"]: turn for turn in state["stored"]}
    for turn_id, turn in stored.items():
        said = batch.messages[turn_id]
        if not is_replay(turn, said):
            reused = f"message id {said.message_id!r}" if said.message_id else "request_id"
            raise ConflictError(f"this {reused} was already used for different text")
    fresh = [turn_id for turn_id in nodes if turn_id not in stored]
    slot, previous = state["last_turn"] or (first - 1, None)
    rows = []
    for step, turn_id in enumerate(fresh, 1):
        arrival = state["arrivals"] + step
        key = sort_key(batch.messages[turn_id].at, arrival, turn_id)
        placed = {"slot": slot + step, "arrival": arrival, "sort_key": key}
        rows.append({"properties": nodes[turn_id] | placed, "follows": previous})
        previous = turn_id
    if rows:
        run("write/turns", scope=scope.key, turns=rows)
        store_vectors(run, {i: v for i, v in zip(nodes, vectors, strict=False) if i not in stored})
    return [turn_id for turn_id in nodes if turn_id not in stored or stored[turn_id]["pending"]]
