"""From an export's records to the graph's rows. All that is derived is worked out afresh."""

import json
from collections.abc import Sequence
from datetime import tzinfo
from typing import Any

import attrs

from graphmem.digest.known import Known, ledger_of
from graphmem.inputs import Scope, facet, fingerprint, metadata_facets
from graphmem.model import Layer
from graphmem.ports import Vectors
from graphmem.store.nodes import embed_turns, first_slot, text_properties
from graphmem.store.vectors import VectorSpace
from graphmem.text.sentences import chunks
from graphmem.text.times import FOREVER, NEVER
from graphmem.text.tokens import fold
from graphmem.transfer.records import (
    Content,
    Edge,
    ErasedTurn,
    MemoryRecord,
    ScopeRecord,
    Verdict,
    unpacked,
)


def rows_of(records: Sequence[Content], opening: ScopeRecord, zone: tzinfo) -> dict[str, Any]:
    """The parameters of transfer/restore."""
    scope = opening.scope
    noted = (
        Known(**_fields(pattern, "evidence"), evidence=frozenset(pattern.evidence))
        for pattern in opening.patterns
    )
    return {
        "scope": scope.key,
        "arrivals": opening.arrivals,
        "ledger": ledger_of(noted) or None,
        "memories": [_memory(r, scope, zone) for r in records if isinstance(r, MemoryRecord)],
        "erased": [_fields(r) for r in records if isinstance(r, ErasedTurn)],
        "edges": [
            {"type": r.type, "start": r.start, "end": r.end}
            | {"properties": _fields(r, "type", "start", "end")}
            for r in records
            if isinstance(r, Edge)
        ],
        "verdicts": [
            {"properties": _fields(r, "links") | {"undone": r.undone or None}, "links": r.links}
            for r in records
            if isinstance(r, Verdict)
        ],
    }


def vectors_of(
    records: Sequence[Content], space: VectorSpace, dimensions: int | None
) -> dict[str, Vectors]:
    """`dimensions` is None if the file's vectors are another embedder's."""
    vectors: dict[str, Vectors] = {}
    turns, facts = [], []
    for memory in records:
        if not (isinstance(memory, MemoryRecord) and memory.content.strip()):
            continue
        is_turn, carried = memory.layer == Layer.RAW, unpacked(memory.vector or "")
        if len(carried) == dimensions and not (is_turn and len(chunks(memory.content)) > 1):
            vectors[memory.memory_id] = carried[None]
        elif is_turn:
            turns.append(memory)
        else:
            facts.append(memory)
    made = embed_turns(space, [(turn.content, turn.speaker) for turn in turns])
    made += list(space.embed([fact.content for fact in facts])[:, None])
    return vectors | {m.memory_id: v for m, v in zip(turns + facts, made, strict=True)}


def _fields(record: attrs.AttrsInstance, *left_out: str) -> dict[str, Any]:
    return attrs.asdict(record, recurse=False, filter=attrs.filters.exclude(*left_out))


def _memory(memory: MemoryRecord, scope: Scope, zone: tzinfo) -> dict[str, Any]:
    facets, slot = [facet("agent", scope.agent_id)], None
    if memory.position is not None:
        facets.append(facet("session", memory.session_id))
        slot = first_slot(scope.key, memory.session_id) + memory.position
    targetable = memory.status != "archived" and memory.layer in (Layer.FACT, Layer.PROFILE)
    said_at = memory.memory_at.astimezone(zone)
    derived = text_properties(scope.owner, memory.content, memory.role, said_at) | {
        "scope": scope.key,
        "owner": scope.owner,
        "layer": memory.layer.value,
        "metadata": json.dumps(memory.metadata, ensure_ascii=False) if memory.metadata else None,
        "facets": [*facets, facet("kind", memory.kind), *metadata_facets(memory.metadata or {})],
        "is_latest": memory.status in ("current", "unjudged"),
        "open_until": (memory.valid_until or FOREVER) if targetable else NEVER,
        "slot": slot,
        "pending_in": scope.key if memory.pending else None,
        "blanked": memory.blanked or None,
    }
    return {
        "properties": _fields(memory, "entities", "position", "pending", "vector") | derived,
        "entities": [
            {"key": fingerprint(scope.key, "entity", fold(entity.name)), **attrs.asdict(entity)}
            for entity in memory.entities
        ],
    }
