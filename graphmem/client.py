"""Every operation, defined once. The async client and every server derive from this class."""

from __future__ import annotations

import builtins
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import attrs
import neo4j

from graphmem import limits
from graphmem.engine import Engine
from graphmem.errors import InvalidInputError, NotFoundError, SettingsError
from graphmem.inputs import (
    checked_count,
    checked_layers,
    checked_names,
    checked_score,
    checked_text,
    one_or_many,
)
from graphmem.model import (
    Decision,
    Erased,
    Explanation,
    Layer,
    Memory,
    Metadata,
    ScopeSummary,
    StoreStatus,
    Time,
    WriteResult,
)
from graphmem.ports import Embedder, Extractor, Judge
from graphmem.providers.choose import choose_providers
from graphmem.providers.local.reranker import Reranker
from graphmem.recall.search import Search
from graphmem.results import Page, SearchResult
from graphmem.settings import Settings
from graphmem.store.schema import FORMAT_VERSION
from graphmem.text.times import parse_time
from graphmem.write.edits import Editor
from graphmem.write.eraser import Eraser

Messages = Sequence[Mapping[str, Any]]
Names = Sequence[str]
DISTILLED = [Layer.FACT.value, Layer.PROFILE.value, Layer.DERIVED.value]


class SyncMemoryClient:
    """Long-term memory over Neo4j. Safe to share between threads.

    With `uri` or `driver` it uses your server; otherwise it runs one in `storage_dir`. Further
    keyword arguments are settings: see docs/settings.md.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        storage_dir: str | Path | None = None,
        uri: str | None = None,
        auth: tuple[str, str] | None = None,
        driver: neo4j.Driver | None = None,
        embed: Embedder | None = None,
        extractor: Extractor | None = None,
        judge: Judge | None = None,
        llm: Any = None,
        jev: Any = None,
        **options: Any,
    ) -> None:
        if driver and (uri or storage_dir):
            raise SettingsError("give one of driver, uri and storage_dir")
        if auth is not None:
            if not (isinstance(auth, tuple | builtins.list) and len(auth) == 2):
                raise SettingsError(
                    "auth must be (user, password); for any other kind, pass driver="
                )
            options["username"], options["password"] = auth
        given = {"storage_dir": storage_dir, "uri": uri, **options}
        self.settings = Settings.load(base=settings, **given)
        providers = choose_providers(
            self.settings, embed=embed, extractor=extractor, judge=judge, llm=llm, jev=jev
        )
        self.engine = Engine(self.settings, providers, driver)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Finish background writes, and let go of the server."""
        self.engine.close()

    def add(
        self,
        content: str | None = None,
        *,
        user_id: str = "",
        messages: Messages | None = None,
        app_id: str | None = None,
        agent_id: str | None = None,
        session_id: str | None = None,
        memory_at: Time | None = None,
        request_id: str | None = None,
        metadata: Metadata | None = None,
        wait: bool = True,
    ) -> WriteResult:
        """Store a statement or a conversation, and judge each claim in it."""
        scope = self.engine.scope(user_id, app_id, agent_id)
        batch = self.engine.batch(
            scope, content, messages, session_id, memory_at, request_id, metadata
        )
        return self.engine.writer.add(batch, "now" if wait else "background")

    def add_raw(
        self,
        content: str | None = None,
        *,
        user_id: str = "",
        messages: Messages | None = None,
        app_id: str | None = None,
        agent_id: str | None = None,
        session_id: str | None = None,
        memory_at: Time | None = None,
        request_id: str | None = None,
        metadata: Metadata | None = None,
    ) -> WriteResult:
        """Store turns without judging them. They are searchable at once."""
        scope = self.engine.scope(user_id, app_id, agent_id)
        batch = self.engine.batch(
            scope, content, messages, session_id, memory_at, request_id, metadata
        )
        return self.engine.writer.add(batch, "later")

    def distill(
        self, user_id: str = "", *, app_id: str | None = None, agent_id: str | None = None
    ) -> WriteResult:
        """Judge the user's turns that are still pending."""
        total = WriteResult()
        for scope in self.engine.scopes(user_id, app_id, agent_id):
            rows = self.engine.database.read("read/pending_ids", scope=scope.key)
            ids = [row["memory_id"] for row in rows]
            part = self.engine.writer.judge(scope, ids)
            total = WriteResult(
                total.source_ids + ids,
                total.memories + part.memories,
                total.decisions + part.decisions,
                total.pending + part.pending,
                part.error or total.error,
            )
        return total

    def flush(self) -> WriteResult:
        """Wait for writes made with wait=False. The result lists any turns left pending."""
        return self.engine.writer.flush()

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
            engine.database,
            engine.space,
            engine.zone,
            checked_text(query, "query", limits.QUERY_CHARS),
            None if as_of is None else parse_time(as_of, engine.zone, "as_of"),
            checked_score(min_score, "min_score"),
        ).run(
            browser.selection,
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

    def update(self, memory_id: str, content: str, *, user_id: str | None = None) -> Memory:
        """Supersede a fact with new text. Returns the new version, which has a new id."""
        checked_text(content, "content", limits.FACT_CHARS)
        metadata = self.get(memory_id, user_id=user_id).metadata
        return self.get(
            self._editor(user_id, memory_id=memory_id).update(memory_id, content, metadata)
        )

    def delete(self, memory_id: str, *, user_id: str | None = None) -> Decision:
        """Archive a memory, so that no search finds it. `undo` brings it back."""
        return self._editor(user_id, memory_id=memory_id).delete(memory_id).decisions[0]

    def undo(self, verdict_id: str, *, user_id: str | None = None) -> Decision:
        """Reverse one verdict: what it created is archived, and what it retired is restored."""
        plan = self._editor(user_id, verdict_id=verdict_id).undo(verdict_id)
        decisions = (d for key in sorted(plan.changed) for d in self._verdicts_about(key))
        return next(decision for decision in decisions if decision.verdict_id == verdict_id)

    def explain(self, memory_id: str, *, user_id: str | None = None) -> Explanation:
        """The turns and the verdicts behind a memory."""
        memory = self.get(memory_id, user_id=user_id)
        rows = self.engine.database.read("read/evidence", memory_id=memory_id)
        evidence = self.engine.memories([row["memory_id"] for row in rows])
        return Explanation(memory, memory.sources, evidence, self._verdicts_about(memory_id))

    def erase(self, memory_id: str, *, user_id: str | None = None) -> Erased:
        """Remove a memory's text for good, with its older versions and its words in the turns."""
        scope = self.engine.scope_of(user_id, memory_id=memory_id)
        return Erased(Eraser(self.engine.committer, self.engine.space, scope).erase([memory_id]))

    def delete_bulk(
        self,
        user_id: str = "",
        *,
        app_id: str | None = None,
        agent_id: str | None = None,
        session_ids: Names | None = None,
        kind: str | Names | None = None,
        metadata: Metadata | None = None,
        since: Time | None = None,
        until: Time | None = None,
        confirm: bool = False,
    ) -> Erased:
        """Erase for good all of a user's memories in one app, or those that the filters select."""
        engine, deleted = self.engine, 0
        scopes = engine.scopes(user_id, app_id, agent_id)
        if confirm is not True:
            raise InvalidInputError("delete_bulk erases for good: pass confirm=True")
        filters: dict[str, Any] = {"metadata": metadata, "since": since, "until": until}
        if metadata is not None and not metadata:
            raise InvalidInputError("metadata is empty: leave it out to erase without that filter")
        for scope in scopes:
            eraser = Eraser(engine.committer, engine.space, scope)
            if all(value is None for value in (session_ids, kind, *filters.values())):
                deleted += eraser.erase_scope()
                continue
            browser = engine.browser(
                user_id, [scope.app_id], [scope.agent_id], session_ids, kind, **filters
            )
            # Without a kind, erasing the turns takes with them exactly what rests on them alone.
            layers = [Layer.RAW.value, *(DISTILLED if checked_names(kind, "kind") else [])]
            deleted += sum(map(eraser.erase, browser.batches_of_ids(layers)))
        return Erased(deleted)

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
        providers = attrs.asdict(self.engine.providers, recurse=False)
        return StoreStatus(
            version=version("graphmem"),
            mode=self.settings.mode,
            uri=self.engine.database.uri,
            format_version=FORMAT_VERSION,
            **{role: providers[role].name for role in ("embedder", "extractor", "judge")},
            **totals,
        )

    def _editor(self, user_id: str | None, **wanted: str) -> Editor:
        return Editor(
            self.engine.committer, self.engine.space, self.engine.scope_of(user_id, **wanted)
        )

    def _verdicts_about(self, memory_id: str) -> builtins.list[Decision]:
        rows = self.engine.database.read("read/verdicts_about", memory_id=memory_id)
        return [Decision(**row["decision"]) for row in rows]
