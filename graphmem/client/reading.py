"""Operations that change nothing."""

from __future__ import annotations

import builtins

from graphmem import limits
from graphmem.client.operations import DISTILLED, Names, Operations
from graphmem.errors import NotFoundError
from graphmem.inputs import (
    checked_count,
    checked_layers,
    checked_names,
    checked_score,
    checked_text,
    one_or_many,
    optional_name,
)
from graphmem.model import (
    Decision,
    Explanation,
    Layer,
    Memory,
    Metadata,
    ScopeSummary,
    StoreStatus,
    Time,
)
from graphmem.providers.local.reranker import Reranker
from graphmem.recall.search import Search
from graphmem.results import Page, SearchResult
from graphmem.text.times import parse_time


class Reading(Operations):
    def search(
        self,
        query: str,
        user_id: str = "",
        *,
        app_ids: Names | None = None,
        agent_ids: Names | None = None,
        session_ids: Names | None = None,
        kind: str | Names | None = None,
        metadata: Metadata | None = None,
        since: Time | None = None,
        until: Time | None = None,
        as_of: Time | None = None,
        limit: int = 10,
        min_score: float = 0.0,
        intention_limit: int | None = None,
        workspace_id: str | None = None,
        rerank: bool = False,
    ) -> SearchResult:
        """Recall what bears on a query: what is true now, or what was true at `as_of`."""
        engine = self.engine
        browser = engine.browser(
            user_id,
            app_ids,
            agent_ids,
            session_ids,
            kind,
            metadata=metadata,
            since=since,
            until=until,
        )
        if intention_limit is not None:
            checked_count(intention_limit, "intention_limit", limits.SEARCH_HITS, least=0)
        return Search(
            browser,
            engine.space,
            checked_text(query, "query", limits.QUERY_CHARS),
            None if as_of is None else parse_time(as_of, engine.zone, "as_of"),
            checked_score(min_score, "min_score"),
            optional_name(workspace_id, "workspace_id"),
        ).run(
            checked_count(limit, "limit", limits.SEARCH_HITS),
            intention_limit,
            Reranker(self.settings.cache_dir) if rerank else None,
        )

    def profile(
        self,
        user_id: str = "",
        *,
        app_ids: Names | None = None,
        agent_ids: Names | None = None,
        session_ids: Names | None = None,
        max_tokens: int = 2000,
    ) -> Page:
        """The user's standing facts, most important first, with no query."""
        return self.engine.browser(user_id, app_ids, agent_ids, session_ids).profile(max_tokens)

    def get(self, memory_id: str, *, user_id: str | None = None) -> Memory:
        """One memory, whether current or not."""
        self.engine.scope_of(user_id, memory_id=memory_id)
        for memory in self.engine.memories([memory_id]):
            return memory
        raise NotFoundError(f"no memory has the id {memory_id!r}")

    def history(self, memory_id: str, *, user_id: str | None = None) -> builtins.list[Memory]:
        """Every version of a memory, newest first."""
        return self.get(memory_id, user_id=user_id).evolution_chain

    def list(
        self,
        user_id: str = "",
        *,
        app_id: str | None = None,
        agent_id: str | None = None,
        app_ids: Names | None = None,
        agent_ids: Names | None = None,
        session_ids: Names | None = None,
        kind: str | Names | None = None,
        metadata: Metadata | None = None,
        since: Time | None = None,
        until: Time | None = None,
        layers: Names | None = None,
        include_history: bool = False,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Page:
        """The user's memories, newest first: current facts, profile and patterns by default."""
        apps, agents = (
            one_or_many("app", app_id, app_ids),
            one_or_many("agent", agent_id, agent_ids),
        )
        browser = self.engine.browser(
            user_id, apps, agents, session_ids, kind, metadata=metadata, since=since, until=until
        )
        if limit is not None:
            checked_count(limit, "limit", limits.PAGE_MEMORIES)
        wanted = checked_layers(layers)
        if wanted is None:
            wanted = DISTILLED if kind is None else [layer.value for layer in Layer]
        return browser.page(wanted, bool(include_history), limit, cursor)

    def explain(self, memory_id: str, *, user_id: str | None = None) -> Explanation:
        """The turns and the verdicts behind a memory."""
        memory = self.get(memory_id, user_id=user_id)
        rows = self.engine.database.read("read/evidence", memory_id=memory_id)
        evidence = self.engine.memories([row["memory_id"] for row in rows])
        return Explanation(memory, memory.sources, evidence, self._verdicts_about(memory_id))

    def list_scopes(
        self, *, app_id: str | None = None, limit: int = 5000
    ) -> builtins.list[ScopeSummary]:
        """Every app, user and agent that has memories, with how many."""
        checked_names(app_id, "app_id")
        checked_count(limit, "limit", 10_000_000)
        rows = self.engine.database.read("read/scopes", app_id=app_id, limit=limit)
        return [ScopeSummary(**row) for row in rows]

    def status(self) -> StoreStatus:
        """The server, the models, and how much is stored."""
        [totals] = self.engine.database.read("read/totals")
        return self.engine.status(**totals)

    def _verdicts_about(self, memory_id: str) -> builtins.list[Decision]:
        rows = self.engine.database.read("read/verdicts_about", memory_id=memory_id)
        return [Decision(**row["decision"]) for row in rows]
