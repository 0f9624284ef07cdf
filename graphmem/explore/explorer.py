"""One call for each view of a user's memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from graphmem.errors import GraphMemError, InvalidInputError, NotFoundError
from graphmem.explore.graph import TIMES, Graph, chain, known, nodes_of, origins, targets
from graphmem.explore.grouping import Group, group
from graphmem.explore.page import InteractivePage, build_page
from graphmem.inputs import checked_name
from graphmem.model import Layer, Memory

if TYPE_CHECKING:
    from pandas import DataFrame

    from graphmem.explore.sheet import Picture

_TEXTS = ["content", "layer", "kind", "status"]
_ORIGIN = ["app_id", "agent_id", "session_id", "role", "speaker", "metadata"]


@contextmanager
def _extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise GraphMemError(
            f'pictures and DataFrames need {error.name}: pip install ".[explore]"'
        ) from None


class Explorer:
    """Views of `graph`, which is the memory as it stood when `explore` was called."""

    def __init__(
        self,
        graph: Graph,
        mine_topics: Callable[[], Iterable[tuple[str, Sequence[str]]]],
        search: Callable[[str], Iterable[str]],
    ) -> None:
        self.graph, self._mine_topics, self._search = graph, mine_topics, search

    def __repr__(self) -> str:
        count = len(nodes_of(self.graph, "Memory"))
        return f"Explorer(user_id={self.graph.graph['user_id']!r}, memories={count})"

    def evolution(self, memory: Memory | str | None = None, *, query: str | None = None) -> Picture:
        """A timeline of a memory's versions: by default, of the one that changed most often."""
        with _extra():
            from graphmem.explore.timeline import evolution
        unnamed = memory is None and query is None
        return evolution(self.graph, self._most_changed() if unnamed else self._key(memory, query))

    def provenance(
        self, memory: Memory | str | None = None, *, query: str | None = None
    ) -> Picture:
        """The turns, and the verdicts or evidence, behind a memory."""
        with _extra():
            from graphmem.explore.provenance import provenance
        return provenance(self.graph, self._key(memory, query))

    def neighbourhood(self, entity: str) -> Picture:
        """The memories about an entity, and the other entities that they name."""
        with _extra():
            from graphmem.explore.neighbourhood import neighbourhood
        return neighbourhood(self.graph, checked_name(entity, "entity"))

    def topics(self) -> Picture:
        """A map of the largest topics."""
        with _extra():
            from graphmem.explore.topic_map import topic_map
        self._require_facts()
        return topic_map(self.graph, self._groups)

    def page(self) -> InteractivePage:
        """An interactive page that works offline. It shows in a notebook, and has `save`."""
        return build_page(self.graph, self._groups)

    def dataframe(self) -> DataFrame:
        """A row for each memory of any layer and status, oldest first, indexed by id."""
        with _extra():
            import pandas as pd
        graph, memories = self.graph, nodes_of(self.graph, "Memory")
        rows = [
            node
            | {
                "entities": [graph.nodes[one]["name"] for one in targets(graph, key, "ABOUT")],
                "derived_from": targets(graph, key, "DERIVED_FROM"),
                "superseded_by": next(iter(origins(graph, key, "SUPERSEDES")), None),
            }
            for key, node in memories.items()
        ]
        columns = [*_TEXTS, *TIMES, "entities", "derived_from", "superseded_by", *_ORIGIN]
        frame = pd.DataFrame(rows, pd.Index(list(memories), name="memory_id"), columns)
        # In nanoseconds, times past the year 2262 would overflow.
        moment = pd.DatetimeTZDtype("us", graph.graph["loaded_at"].tzinfo)
        return frame.astype(dict.fromkeys(TIMES, moment))

    @cached_property
    def _groups(self) -> list[Group]:
        return group(self.graph, self._mine_topics())

    def _require_facts(self) -> list[str]:
        if facts := known(self.graph):
            return facts
        raise NotFoundError(f"there are no facts to draw for {self.graph.graph['user_id']!r}")

    def _most_changed(self) -> str:
        graph = self.graph
        heads = [key for key in self._require_facts() if not origins(graph, key, "SUPERSEDES")]
        facts = [key for key in heads if graph.nodes[key]["layer"] != Layer.DERIVED]
        return max(facts or heads or known(graph), key=lambda key: len(chain(graph, key)))

    def _key(self, memory: Memory | str | None, query: str | None) -> str:
        if (memory is None) == (query is None):
            raise InvalidInputError("give either a memory, its id, or query=")
        if query is not None:
            matches = [key for key in self._search(query) if key in self.graph]
            # A pattern may match best, but a question about an attribute means the fact.
            matches.sort(key=lambda key: self.graph.nodes[key]["layer"] == Layer.DERIVED)
            if matches:
                return matches[0]
            raise NotFoundError(f"no fact in this view matches {query!r}")
        key = memory.memory_id if isinstance(memory, Memory) else checked_name(memory, "memory")
        if key not in self.graph or self.graph.nodes[key]["type"] != "Memory":
            raise NotFoundError(
                f"no memory in this view has the id {key!r}. For one written since, call explore() "
                "again; to find one by its words, pass query="
            )
        return key
