"""Loads memories with their chains, sources and conflicts."""

import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo
from functools import partial
from typing import Any

from attrs import Factory, define

from graphmem.inputs import Selection
from graphmem.model import Layer, Memory, Span, status_at
from graphmem.store.database import Database, Run

EVERY = 10**9
SEARCH_VERSIONS, SEARCH_SOURCES = 20, 10
_WHOLE = {"for_search": False, "filtered": False, "versions": EVERY, "sources": EVERY}
_UNFILTERED = Selection([], []).only()


@define
class Loaded:
    """`allowed` holds the ids that pass the read's filters.

    `torn` means that a memory was read while a commit was changing it.
    """

    memories: dict[str, Memory] = Factory(dict)
    allowed: set[str] = Factory(set)
    order: dict[str, str] = Factory(dict)
    successor: dict[str, str] = Factory(dict)
    citations: dict[str, list[tuple[str, Span]]] = Factory(dict)  # by turn
    exceptions: dict[str, list[str]] = Factory(lambda: defaultdict(list))  # by baseline
    torn: bool = False

    def among(self, ids: Sequence[str]) -> list[Memory]:
        return [self.memories[key] for key in ids if key in self.memories]


def load(run: Run, ids: Sequence[str], at: datetime, zone: tzinfo) -> list[Memory]:
    """Whole, and in the order asked, for a reader that is between writes.

    An id that no longer exists is left out.
    """
    return _load(run, ids, at, zone, _WHOLE, _UNFILTERED, None).among(ids) if ids else []


def load_now(database: Database, ids: Sequence[str], zone: tzinfo) -> list[Memory]:
    """As `load`, whatever is being written."""
    if not ids:
        return []
    now = datetime.now(UTC)
    loaded = _load(database.read, ids, now, zone, _WHOLE, _UNFILTERED, None)
    if not loaded.torn:
        return loaded.among(ids)
    read = partial(load, ids=ids, at=now, zone=zone)
    return database.holding("write/hold_scopes_of", read, ids=list(ids))


def load_for_search(
    run: Run, ids: Sequence[str], at: datetime, zone: tzinfo, only: dict[str, Any], vector: object
) -> Loaded:
    want = {"for_search": True, "versions": SEARCH_VERSIONS, "sources": SEARCH_SOURCES}
    want["filtered"] = bool(only["facets"] or only["window"])
    return _load(run, ids, at, zone, want, only, vector)


def _load(
    run: Run,
    ids: Sequence[str],
    at: datetime,
    zone: tzinfo,
    want: dict[str, Any],
    only: dict[str, Any],
    vector: object,
) -> Loaded:
    [found] = run(
        "read/memories",
        want=want | {"ids": list(ids), "at": at.astimezone(UTC).isoformat()},
        only=only,
        vector=vector,
    )
    scopes = {key: names for key, *names in found["scopes"]}
    loaded, fact_links = Loaded(), {}
    for *fields, allowed, links in found["rows"]:
        if None in (allowed, *fields[:5], *fields[11:13]) or fields[5] not in scopes:
            return Loaded(torn=True)
        memory = _memory(fields, scopes, at, zone)
        key = memory.memory_id
        loaded.memories[key], loaded.order[key] = memory, fields[11]
        if allowed and memory.status != "archived":
            loaded.allowed.add(key)
        if memory.layer == Layer.RAW:
            memory.sources.append(memory)
            memory.evolution_chain.append(memory)
            loaded.citations[key] = links
        else:
            fact_links[key] = links
            *_, ends_at = fields[-1]
            # Closed, though it has neither a successor yet nor an end of its own.
            loaded.torn |= bool(memory.is_latest and memory.valid_until and not ends_at)
    _connect(loaded, fact_links)
    # While a chain gets a new head, it can seem to have none, and its versions are not found.
    loaded.torn |= not loaded.memories.keys() >= set(ids)
    return loaded


def _connect(loaded: Loaded, fact_links: dict[str, list[Any]]) -> None:
    memories, chains = loaded.memories, defaultdict(list)
    for key in sorted(fact_links, key=loaded.order.__getitem__, reverse=True):
        head, sources, rivals, baselines, successors = fact_links[key]
        memory = memories[key]
        chains[head or key].append(memory)
        memory.sources.extend(memories[source] for source in sources)
        if memory.is_latest:
            memory.conflicts.extend(
                memories[r] for r in rivals if r in memories and memories[r].is_latest
            )
        for baseline in baselines:
            loaded.exceptions[baseline].append(key)
        if successors:
            loaded.successor[key] = successors[0]
    for head, chain in chains.items():
        chain.sort(key=lambda version: version.memory_id != head)
        loaded.torn |= chain[0].status == "superseded"
        for version in chain:
            version.evolution_chain.extend(chain)


def _memory(fields: list[Any], scopes: dict[str, list[str]], at: datetime, zone: tzinfo) -> Memory:
    key, content, layer, kind, status, scope, session_id, message_id, role, speaker, *rest = fields
    metadata, _, said, window = rest
    memory_at = datetime.fromisoformat(said).astimezone(zone)
    valid_from, valid_until, event_from, event_until = (
        [text and datetime.fromisoformat(text).astimezone(zone) for text in window[:4]]
        if window
        else (memory_at, None, None, None)
    )
    app_id, user_id, agent_id = scopes[scope]
    return Memory(
        memory_id=key,
        content=content,
        layer=layer,
        kind=kind,
        status=status_at(status, kind, valid_until, at),
        is_latest=status in ("current", "unjudged"),
        memory_at=memory_at,
        valid_from=valid_from or memory_at,
        valid_until=valid_until,
        event_from=event_from,
        event_until=event_until,
        app_id=app_id,
        user_id=user_id,
        agent_id=agent_id,
        session_id=session_id,
        message_id=message_id,
        role=role,
        speaker=speaker,
        metadata=json.loads(metadata) if metadata else {},
    )
