"""Results as HTML, for notebooks. Needs no optional package, and reads nothing from the store."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from html import escape
from typing import Any

import attrs

from graphmem.explore.captions import (
    CONFLICT_COLOUR,
    LAYER_COLOURS,
    LAYER_NAMES,
    NOTICE_COLOUR,
    counted,
    validity,
    verdict_name,
)
from graphmem.explore.diff import Diff
from graphmem.model import Decision, Explanation, Hit, Layer, Memory, WriteResult
from graphmem.results import Page, SearchResult

MAX_ROWS, MAX_CHARS = 50, 600
_CELL = "text-align:left;vertical-align:top;padding:4px 10px"


class Markup(str):
    """HTML that is already safe. `_tag` escapes every other string."""


def render(value: object) -> str:
    # Jupyter would otherwise typeset whatever stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{_render(value)}</div>'


def _render(value: object) -> Markup:
    match value:
        case Memory():
            sources = [] if value.layer == Layer.RAW else value.sources
            chain = value.evolution_chain if value.evolution_chain[1:] else []
            return _tag("div", _card(value), _memories(chain, "Versions"), _turns(sources))
        case SearchResult():
            warning = "" if value.relevant else _note("Nothing stored seems to bear on the query.")
            return _tag("div", warning, _memories(value.hits)) if value.hits else _note("No hits.")
        case Page():
            more = _note("More pages follow.") if value.next_cursor else ""
            return _tag("div", _memories(value.memories) or _note("No memories."), more)
        case Decision():
            return _verdicts([value], {})
        case WriteResult():
            return _write_result(value)
        case Explanation():
            memory = value.memory
            return _tag(
                "div",
                _card(memory),
                _memories(value.evidence, "Evidence"),
                _turns(value.sources),
                _verdicts(value.verdicts, _contents([memory]), "Verdicts"),
            )
        case Diff():
            return _diff(value)
        case list() if all(isinstance(item, Memory) for item in value):
            return _memories(value) or _note("none")
        case _ if attrs.has(type(value)):
            fields = attrs.asdict(value, recurse=False)  # type: ignore[arg-type]
            return _table([], [[name, _render(item)] for name, item in fields.items()])
    return _text(str(value))


def _tag(name: str, *children: str, style: str = "") -> Markup:
    inside = "".join(child if isinstance(child, Markup) else escape(child) for child in children)
    return Markup(
        f'<{name} style="{style}">{inside}</{name}>' if style else f"<{name}>{inside}</{name}>"
    )


def _text(text: str, style: str = "") -> Markup:
    shown = text if len(text) <= MAX_CHARS else f"{text[:MAX_CHARS]}… ({len(text):,} characters)"
    return _tag("div", shown, style=f"white-space:pre-wrap;overflow-wrap:anywhere;{style}")


def _note(text: str, colour: str = "") -> Markup:
    return _text(text, "font-size:90%;" + (f"color:{colour}" if colour else "opacity:.7"))


def _day(time: datetime) -> Markup:
    return _tag("span", f"{time:%Y-%m-%d}", style="white-space:nowrap")


def _layer(memory: Memory) -> Markup:
    name = LAYER_NAMES[memory.layer] if memory.layer == Layer.RAW else memory.kind
    return _tag("b", name, style=f"color:{LAYER_COLOURS[memory.layer]}")


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]], title: str = "") -> Markup:
    if not rows:
        return Markup()

    def row(name: str, cells: Sequence[str]) -> Markup:
        return _tag("tr", *(_tag(name, cell, style=_CELL) for cell in cells))

    head = _tag("thead", row("th", headings)) if headings else ""
    body = _tag("tbody", *(row("td", cells) for cells in rows[:MAX_ROWS]))
    return _tag(
        "div",
        _tag("div", title, style="font-weight:600;margin-top:8px") if title else "",
        _tag("table", head, body, style="margin:2px 0 6px;table-layout:auto"),
        _note(f"and {len(rows) - MAX_ROWS:,} more") if len(rows) > MAX_ROWS else "",
    )


def _content(memory: Memory) -> Markup:
    notes = [_note(f"conflicts with: {m.content}", CONFLICT_COLOUR) for m in memory.conflicts[:3]]
    if isinstance(memory, Hit):
        older = [m for m in memory.evolution_chain if m.valid_from < memory.valid_from]
        notes += [_note(f"was: {m.content}") for m in older[:3]]
    return _tag("div", _text(memory.content, "" if memory.is_latest else "opacity:.7"), *notes)


def _when(memory: Memory) -> Markup:
    if memory.layer == Layer.RAW or (memory.kind == "event" and not memory.valid_until):
        return _day(memory.memory_at)
    return _tag("span", validity(memory.valid_from, memory.valid_until), style="white-space:nowrap")


def _card(memory: Memory) -> Markup:
    score = f" · score {memory.score:.2f}" if isinstance(memory, Hit) else ""
    return _tag(
        "div",
        _content(memory),
        _tag("div", _layer(memory), f" · {memory.status} · ", _when(memory), score),
        _note(memory.memory_id),
        _note(f"metadata: {memory.metadata}") if memory.metadata else "",
        style=f"border-left:3px solid {LAYER_COLOURS[memory.layer]};padding:2px 10px;margin:4px 0",
    )


def _memories(memories: Sequence[Memory], title: str = "") -> Markup:
    scored = all(isinstance(memory, Hit) for memory in memories)
    rows = [
        [_content(m), _layer(m), m.status, _when(m)]
        + ([f"{m.score:.2f}", _note(", ".join(m.signals))] if scored and isinstance(m, Hit) else [])
        for m in memories
    ]
    return _table(
        ["memory", "kind", "status", "when", *["score", "found by"] * scored], rows, title
    )


def _turns(turns: Sequence[Memory]) -> Markup:
    rows = [
        [_day(turn.memory_at), turn.speaker or turn.role, _text(turn.content)] for turn in turns
    ]
    return _table([], rows, "Said")


def _contents(memories: Iterable[Memory]) -> dict[str | None, str]:
    return {
        linked.memory_id: linked.content
        for memory in memories
        for linked in (memory, *memory.evolution_chain, *memory.conflicts)
    }


def _verdicts(decisions: Sequence[Decision], contents: dict[Any, str], title: str = "") -> Markup:
    def named(keys: Iterable[str | None]) -> Markup:
        shown = (_text(contents[k]) if k in contents else _note(k) for k in keys if k)
        return _tag("div", *shown)

    rows = [
        [
            _tag(
                "div",
                _tag("b", verdict_name(d.action, d.relation), style="white-space:nowrap"),
                _note("undone", NOTICE_COLOUR) if d.undone else "",
            ),
            named([d.memory_id]),
            named(d.targets),
            f"{d.judge}, {d.probability:.2f}",
            _note(d.verdict_id),
        ]
        for d in decisions
    ]
    return _table(["verdict", "created", "targets", "judge", "verdict id"], rows, title)


def _write_result(result: WriteResult) -> Markup:
    counts = [counted(len(result.source_ids), "turn") + " stored"]
    counts += [counted(len(result.memories), "new memory", "new memories")]
    counts += [f"{len(result.pending):,} pending"] if result.pending else []
    decided = {decision.memory_id for decision in result.decisions}
    return _tag(
        "div",
        _note(", ".join(counts)),
        _note(f"Not judged: {result.error}", CONFLICT_COLOUR) if result.error else "",
        _verdicts(result.decisions, _contents(result.memories)),
        _memories([memory for memory in result.memories if memory.memory_id not in decided]),
    )


def _diff(diff: Diff) -> Markup:
    rows: list[list[str]] = [
        ["changed", _tag("div", *(_text(m.content) for m in c.before)), _text(c.after.content)]
        for c in diff.changed
    ]
    rows += [["ended", _text(memory.content), ""] for memory in diff.ended]
    rows += [["added", "", _text(memory.content)] for memory in diff.added]
    return _tag(
        "div",
        _table(["", _day(diff.since), _day(diff.until)], rows) or _note("Nothing changed."),
        _note(f"{diff.omitted:,} more are past the limit.") if diff.omitted else "",
    )
