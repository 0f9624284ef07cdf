"""A scope as one HTML file that needs no network."""

import base64
import hashlib
import html
import json
import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from string import Template
from typing import Any

from attrs import field, frozen

from graphmem.errors import InvalidInputError
from graphmem.explore.atlas import lay_out
from graphmem.explore.captions import BEARINGS, verdict_name
from graphmem.explore.graph import Graph, nodes_of, origins, turns_behind
from graphmem.explore.grouping import Group, largest
from graphmem.model import Layer, Span
from graphmem.text.sentences import cut

MAX_TOPICS, MAX_SOURCES, MAX_TURN_CHARS = 150, 20, 2000


@frozen
class InteractivePage:
    html: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """A new file can be read by its owner alone, since it holds what the user said."""

        def private(name: str, flags: int) -> int:
            return os.open(name, flags, 0o600)

        try:
            target = Path(path).expanduser()
            with open(target, "wb", opener=private) as file:
                file.write(self.html.encode())
        except (OSError, ValueError, TypeError) as error:
            reason = getattr(error, "strerror", None) or error
            raise InvalidInputError(f"cannot write {path}: {reason}") from None
        return target

    def _repr_html_(self) -> str:
        return (
            '<div><iframe title="Memory" sandbox="allow-scripts" '
            'style="width:100%;height:640px;border:1px solid #8884" '
            f'srcdoc="{html.escape(self.html)}"></iframe></div>'
        )


def build_page(graph: Graph, groups: Sequence[Group]) -> InteractivePage:
    template, style, script = (
        Path(__file__).with_name(f"page.{kind}").read_text(encoding="utf-8")
        for kind in ("html", "css", "js")
    )
    data = json.dumps(_data(graph, groups), ensure_ascii=False, separators=(",", ":"))
    return InteractivePage(
        Template(template).substitute(
            title=html.escape(graph.graph["user_id"]),
            style=style,
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            data=data.replace("<", "\\u003c"),  # so that no text can close the element
        )
    )


def _data(graph: Graph, groups: Sequence[Group]) -> dict[str, Any]:
    discs = lay_out(graph, largest(graph, groups, MAX_TOPICS), entities=True)
    places = {key: index for index, key in enumerate(k for disc in discs for k in disc.keys)}
    turns: dict[str, int] = {}
    nodes = [
        {"topic": topic, "x": round(x, 2), "y": round(y, 2)} | _node(graph, key, turns)
        for topic, disc in enumerate(discs)
        for key, (x, y) in zip(disc.keys, disc.points.tolist(), strict=True)
    ]
    now = graph.graph["loaded_at"]
    return {
        "now": _milliseconds(now),
        "topics": [
            {"name": disc.group.name, "colour": disc.colour, "radius": disc.radius}
            | dict(zip("xy", disc.centre.tolist(), strict=True))
            for disc in discs
        ],
        "nodes": nodes,
        "links": [
            [places[start], places[end], kind]
            for start, end, kind in graph.edges(keys=True)
            if start in places and end in places
        ],
        "bearings": BEARINGS,
        "turns": [_turn(graph, key) for key in turns],
        "pending": sum(node["status"] == "unjudged" for node in nodes_of(graph, "Memory").values()),
    }


def _node(graph: Graph, key: str, turns: dict[str, int]) -> dict[str, Any]:
    node = graph.nodes[key]
    if node["type"] == "Entity":
        return {"text": node["name"], "kind": "entity"}
    sources = [one for one in turns_behind(graph, key) if graph.nodes[one]["status"] != "archived"]
    verdicts = (graph.nodes[verdict] for verdict in origins(graph, key, "CREATED"))
    return {
        "id": key,
        "text": node["content"],
        "kind": node["kind"],
        "pattern": node["layer"] == Layer.DERIVED,
        "status": node["status"],
        "from": _milliseconds(node["valid_from"]),
        "until": node["valid_until"] and _milliseconds(node["valid_until"]),
        "said": len(sources),
        "sources": [turns.setdefault(turn, len(turns)) for turn in sources[-MAX_SOURCES:]],
        "verdicts": [
            f"{verdict_name(v['action'], v['relation'])} ({v['judge']}, {v['probability']:.2f})"
            for v in verdicts
        ],
    }


def _turn(graph: Graph, key: str) -> list[Any]:
    """Without the words that only deleted facts cite."""
    node, deleted, kept = graph.nodes[key], set[Span](), set[Span]()
    for fact in origins(graph, key, "DERIVED_FROM"):
        start, end = graph.edges[fact, key, "DERIVED_FROM"]["span"]
        (deleted if graph.nodes[fact]["status"] == "archived" else kept).add((start, end))
    text = cut(node["content"], deleted - kept) if deleted - kept else node["content"]
    text = text[:MAX_TURN_CHARS] + "…" * (len(text) > MAX_TURN_CHARS)
    return [_milliseconds(node["memory_at"]), node["speaker"] or node["role"], text]


def _milliseconds(time: datetime) -> int:
    """The wall clock of the user's zone, read as UTC: every browser then shows the same dates."""
    return round((time.replace(tzinfo=None) - datetime(1970, 1, 1)).total_seconds() * 1000)
