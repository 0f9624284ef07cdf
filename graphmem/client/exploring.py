"""Views of a scope."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from graphmem import limits
from graphmem.client.operations import DISTILLED, Names
from graphmem.client.reading import Reading
from graphmem.errors import InvalidInputError
from graphmem.explore.diff import Diff, diff
from graphmem.inputs import checked_count
from graphmem.model import Layer, Time
from graphmem.text.times import parse_time

if TYPE_CHECKING:  # networkx is slow to import
    from graphmem.explore.explorer import Explorer
    from graphmem.explore.graph import Graph
else:
    Explorer = Graph = object


class Exploring(Reading):
    def diff(
        self,
        user_id: str = "",
        *,
        since: Time,
        until: Time | None = None,
        app_ids: Names | None = None,
        agent_ids: Names | None = None,
        kind: str | Names | None = None,
        limit: int = 200,
    ) -> Diff:
        """What changed, ended or became true between two times. `until` defaults to now."""
        zone = self.engine.zone
        browser = self.engine.browser(user_id, app_ids, agent_ids, kind=kind)
        start = parse_time(since, zone, "since")
        end = datetime.now(UTC) if until is None else parse_time(until, zone, "until")
        if end < start:
            raise InvalidInputError(f"since ({start}) is later than until ({end})")
        limit = checked_count(limit, "limit", limits.PAGE_MEMORIES)
        return diff(browser, DISTILLED, start, end, limit)

    def to_networkx(
        self,
        user_id: str = "",
        *,
        app_ids: Names | None = None,
        agent_ids: Names | None = None,
        session_ids: Names | None = None,
        since: Time | None = None,
        until: Time | None = None,
    ) -> Graph:
        """A user's memories, entities and verdicts as a networkx MultiDiGraph."""
        from graphmem.explore.graph import load_graph

        return load_graph(
            self.engine.browser(user_id, app_ids, agent_ids, session_ids, since=since, until=until)
        )

    def explore(
        self,
        user_id: str = "",
        *,
        app_ids: Names | None = None,
        agent_ids: Names | None = None,
        session_ids: Names | None = None,
        since: Time | None = None,
        until: Time | None = None,
    ) -> Explorer:
        """Load a user's memory, for pictures, an interactive page or a DataFrame."""
        from graphmem.explore.explorer import Explorer
        from graphmem.explore.graph import origins
        from graphmem.explore.grouping import mine_topics

        graph = self.to_networkx(
            user_id,
            app_ids=app_ids,
            agent_ids=agent_ids,
            session_ids=session_ids,
            since=since,
            until=until,
        )

        def facts_matching(query: str) -> Iterator[str]:
            found = self.search(
                query, user_id, app_ids=app_ids, agent_ids=agent_ids, session_ids=session_ids
            )
            for hit in found.hits:
                # A search shows a turn or its fact, not both.
                turn = hit.layer == Layer.RAW and hit.memory_id in graph
                yield from (
                    origins(graph, hit.memory_id, "DERIVED_FROM") if turn else [hit.memory_id]
                )

        return Explorer(graph, lambda: mine_topics(self.engine.database, graph), facts_matching)
