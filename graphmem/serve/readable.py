"""Results as text for a terminal."""

import re
from collections.abc import Iterator
from typing import Any

import attrs

from graphmem.explore.diff import Diff
from graphmem.model import Decision, Explanation, Hit, Memory, WriteResult
from graphmem.results import Page, SearchResult

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def readable(value: Any) -> Iterator[str]:
    """Lines in which no stored text can move the cursor or recolour the terminal."""
    return (_CONTROL.sub(" ", line) for line in _lines(value))


def _lines(value: Any) -> Iterator[str]:
    match value:
        case Memory():
            yield from _memory(value)
        case SearchResult():
            yield from _lines(value.hits)
        case Decision():
            undone = ", undone" if value.undone else ""
            basis = f"{value.judge}, {value.probability:.2f}{undone}"
            yield f"{verdict_name(value)} ({basis})  verdict {value.verdict_id}"
        case WriteResult():
            turns, new, pending = len(value.source_ids), len(value.memories), len(value.pending)
            yield f"turns: {turns}  new memories: {new}  pending: {pending}"
            for part in (*value.decisions, *value.memories):
                yield from _lines(part)
            yield from [f"Not judged: {value.error}"] if value.error else []
        case Explanation():
            yield from _memory(value.memory)
            yield from (f"said {m.memory_at:%Y-%m-%d}: {m.content}" for m in value.sources)
            yield from (f"evidence: {fact.content}" for fact in value.evidence)
            yield from _lines(value.verdicts) if value.verdicts else []
        case list() | Page():
            for item in value:
                yield from (
                    _memory(item, chain=isinstance(item, Hit))
                    if isinstance(item, Memory)
                    else _lines(item)
                )
            if not value:
                yield "Nothing found."
            if isinstance(value, Page) and value.next_cursor:
                yield f"More: --cursor {value.next_cursor}"
        case Diff():
            yield from value.lines()
        case dict():
            yield "  ".join(f"{key}: {item}" for key, item in value.items())
        case _ if attrs.has(type(value)):
            fields = attrs.asdict(value, recurse=False)
            if len(fields) <= 4:
                yield from _lines(fields)
            else:
                yield from (f"{key}: {item}" for key, item in fields.items())
        case _:
            yield str(value)


def _memory(memory: Memory, chain: bool = True) -> Iterator[str]:
    score = f"{memory.score:.2f}  " if isinstance(memory, Hit) else ""
    yield score + memory.content
    yield f"    {memory.layer}, {memory.status}, {period(memory)}  id {memory.memory_id}"
    for rival in memory.conflicts:
        yield f"    conflicts with: {rival.content}"
    for version in memory.evolution_chain if chain else []:
        if version.memory_id != memory.memory_id:
            yield f"    {version.status}, {period(version)}: {version.content}"


def verdict_name(decision: Decision) -> str:
    return " + ".join(filter(None, [decision.action, decision.relation]))


def period(memory: Memory) -> str:
    end = f" to {memory.valid_until:%Y-%m-%d}" if memory.valid_until else ""
    return f"{memory.valid_from:%Y-%m-%d}{end}"
