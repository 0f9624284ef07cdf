"""Wires a client's parts together, and holds the look-ups that its operations share."""

from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import attrs
import neo4j

from graphmem.errors import NotFoundError
from graphmem.inputs import (
    Scope,
    Selection,
    checked_messages,
    checked_metadata,
    checked_name,
    checked_names,
    optional_name,
)
from graphmem.model import Memory, Metadata, StoreStatus, Time
from graphmem.providers.choose import Providers
from graphmem.recall.browse import Browser
from graphmem.recall.load import load_now
from graphmem.settings import Settings
from graphmem.store.database import Database
from graphmem.store.schema import FORMAT_VERSION, open_store, require_embedder
from graphmem.store.vectors import VectorSpace
from graphmem.text.times import parse_time
from graphmem.text.tool_calls import with_calls_as_turns
from graphmem.write.commit import Committer
from graphmem.write.turns import Batch
from graphmem.write.writer import Writer


class Engine:
    def __init__(
        self, settings: Settings, providers: Providers, driver: neo4j.Driver | None
    ) -> None:
        self.settings, self.providers, self.zone = settings, providers, settings.zone
        self.database = Database(settings, driver)
        try:
            store = open_store(self.database, providers.embedder.name)
            require_embedder(store, providers.embedder.name)
        except BaseException:
            self.database.close()
            raise
        self.space = VectorSpace(self.database, providers.embedder, store)
        self.committer = Committer(self.database, self.space.name, self.zone)
        self.writer = Writer(self.committer, self.space, providers, settings.coding_enabled)

    def scope(self, user_id: str, app_id: str | None, agent_id: str | None) -> Scope:
        return Scope(
            checked_name(self.settings.default_app_id if app_id is None else app_id, "app_id"),
            checked_name(user_id, "user_id"),
            optional_name(agent_id, "agent_id"),
        )

    def scopes(self, user_id: str, app_id: str | None, agent_id: str | None) -> list[Scope]:
        """A user's existing scopes in one app: every agent's, unless one is named."""
        scope = self.scope(user_id, app_id, agent_id)
        rows = self.database.read(
            "read/user_scopes", app_id=scope.app_id, user_id=user_id, agent_id=agent_id
        )
        return [Scope(**row) for row in rows]

    def scope_of(self, user_id: str | None, **wanted: str) -> Scope:
        """The scope that holds a `memory_id` or a `verdict_id`. Another user's is not found."""
        [(name, key)] = wanted.items()
        ids = {"memory_id": "", "verdict_id": "", name: checked_name(key, name)}
        allowed = None if user_id is None else checked_name(user_id, "user_id")
        for row in self.database.read("read/scope_of", **ids):
            if allowed in (None, row["user_id"]):
                return Scope(**row)
        raise NotFoundError(f"no {name.removesuffix('_id')} has the id {key!r}")

    def status(self, scopes: int, memories: int, pending: int) -> StoreStatus:
        [row] = self.database.read("read/server")
        providers = attrs.asdict(self.providers, recurse=False)
        return StoreStatus(
            version=version("graphmem"),
            mode=self.settings.mode,
            uri=self.database.uri,
            server=row["server"],
            format_version=FORMAT_VERSION,
            **{role: providers[role].name for role in ("embedder", "extractor", "judge")},
            scopes=scopes,
            memories=memories,
            pending=pending,
        )

    def memories(self, ids: Sequence[str]) -> list[Memory]:
        return load_now(self.database, ids, self.zone)

    def batch(
        self,
        scope: Scope,
        content: str | None,
        messages: object,
        session_id: str | None,
        memory_at: Time | None,
        request_id: str | None,
        metadata: Metadata | None,
        **place: str | None,
    ) -> Batch:
        """`place` holds the workspace and branch, which are kept in the metadata."""
        if self.settings.coding_enabled and isinstance(messages, list | tuple):
            messages = [*with_calls_as_turns(messages)]
        named = {key: value for key, value in place.items() if optional_name(value, key)}
        at = (
            datetime.now(UTC)
            if memory_at is None
            else parse_time(memory_at, self.zone, "memory_at")
        )
        return Batch.of(
            scope,
            optional_name(session_id, "session_id"),
            optional_name(request_id, "request_id"),
            checked_metadata(metadata) | named,
            checked_messages(content, messages, at, self.zone),
        )

    def browser(
        self,
        user_id: str,
        app_ids: Sequence[str] | None,
        agent_ids: Sequence[str] | None,
        session_ids: Sequence[str] | None = None,
        kind: str | Sequence[str] | None = None,
        **filters: Any,
    ) -> Browser:
        apps = checked_names(app_ids, "app_ids")
        apps = [self.settings.default_app_id] if apps is None else apps
        selection = Selection.of(
            self.zone,
            user_id,
            apps,
            agent=checked_names(agent_ids, "agent_ids"),
            session=checked_names(session_ids, "session_ids"),
            kind=checked_names(kind, "kind"),
            **filters,
        )
        return Browser(self.database, self.zone, user_id, apps, selection)
