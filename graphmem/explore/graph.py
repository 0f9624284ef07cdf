"""A user's memory as a networkx graph. Every picture, table and page is made from one."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TypeAlias

import networkx as nx

from graphmem.errors import LimitError
from graphmem.model import Layer, status_at
from graphmem.recall.browse import Browser

if TYPE_CHECKING:
    Graph: TypeAlias = nx.MultiDiGraph[str]
else:
    Graph = nx.MultiDiGraph

MAX_MEMORIES = 250_000
TIMES = ("memory_at", "valid_from", "valid_until")
_VERDICT = ("action", "relation", "judge", "probability", "undone")


def load_graph(browser: Browser) -> Graph:
    """Memories are added oldest first. An edge's key is its type."""
    database, zone, now = browser.database, browser.zone, datetime.now(UTC)
    rows = database.read("explore/graph", only=browser.selection.only(), limit=MAX_MEMORIES + 1)
    if len(rows) > MAX_MEMORIES:
        raise LimitError(
            f"more than {MAX_MEMORIES:,} memories are selected: narrow with since, until, "
            "agent_ids or session_ids"
        )
    graph = Graph(user_id=browser.user_id, loaded_at=now.astimezone(zone))
    for key, plain, written, metadata, *_ in rows:
        times = [text and datetime.fromisoformat(text).astimezone(zone) for text in written]
        plain["status"] = status_at(plain["status"], plain["kind"], times[-1], now)
        plain |= dict(zip(TIMES, times, strict=True))
        graph.add_node(key, type="Memory", **plain, metadata=json.loads(metadata or "{}"))
    for key, *_, edges, entities, verdicts in rows:
        for other, kind, properties in edges:
            if other in graph:  # a filter may have left it out
                graph.add_edge(key, other, kind, type=kind, **properties)
        for entity, name in entities:
            graph.add_node(entity, type="Entity", name=name)
            graph.add_edge(key, entity, "ABOUT", type="ABOUT")
        for verdict, kind, *values in verdicts:
            graph.add_node(verdict, type="Verdict", **dict(zip(_VERDICT, values, strict=True)))
            graph.add_edge(verdict, key, kind, type=kind)
    return graph


def targets(graph: Graph, key: str, kind: str) -> list[str]:
    return [other for other, edges in graph.succ[key].items() if kind in edges]


def origins(graph: Graph, key: str, kind: str) -> list[str]:
    return [other for other, edges in graph.pred[key].items() if kind in edges]


def nodes_of(graph: Graph, node_type: str) -> dict[str, dict[str, Any]]:
    return {key: node for key, node in graph.nodes(data=True) if node["type"] == node_type}


def known(graph: Graph) -> list[str]:
    """Every version of every fact and pattern, but for those that were deleted."""
    return [
        key
        for key, node in nodes_of(graph, "Memory").items()
        if node["layer"] != Layer.RAW and node["status"] != "archived"
    ]


def oldest_first(graph: Graph, keys: Iterable[str], time: str = "memory_at") -> list[str]:
    return sorted(dict.fromkeys(keys), key=lambda key: graph.nodes[key][time])


def chain(graph: Graph, key: str) -> list[str]:
    """Every version of a memory, oldest first."""
    seen = {key}
    while newer := set(origins(graph, key, "SUPERSEDES")) - seen:
        seen.add(key := min(newer))
    versions, seen = [key], {key}
    for version in versions:
        older = [old for old in targets(graph, version, "SUPERSEDES") if old not in seen]
        versions += older
        seen.update(older)
    return oldest_first(graph, reversed(versions), "valid_from")


def turns_behind(graph: Graph, key: str) -> list[str]:
    """A pattern's turns are those of its evidence."""
    cited = targets(graph, key, "DERIVED_FROM")
    cited += [turn for fact in cited for turn in targets(graph, fact, "DERIVED_FROM")]
    return oldest_first(graph, (one for one in cited if graph.nodes[one]["layer"] == Layer.RAW))
