"""Deriving patterns."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graphmem.client.operations import Operations
from graphmem.digest.background import Background
from graphmem.digest.result import DigestResult
from graphmem.inputs import Scope
from graphmem.store.scopes import scopes_matching

if TYPE_CHECKING:
    from graphmem.digest.digester import Digester

# A larger scope is left to the next digest, so that closing stays quick.
MOST_FACTS_AT_CLOSE = 2000


class Digesting(Operations):
    _background: Background | None = None

    def digest(
        self, user_id: str | None = None, *, app_id: str | None = None, agent_id: str | None = None
    ) -> DigestResult:
        """Derive patterns where something is new: for one user, or for everyone."""
        if user_id is not None and app_id is None:
            app_id = self.settings.default_app_id
        scopes = scopes_matching(self.engine.database, user_id, app_id, agent_id)
        digesters = [self._digester(scope) for scope in scopes]
        for digester in digesters:
            digester.run()
        return DigestResult(
            sum(digester.processed for digester in digesters),
            self.engine.memories([key for digester in digesters for key in digester.created]),
            self.engine.memories([key for digester in digesters for key in digester.retired]),
            next((digester.error for digester in digesters if digester.error), None),
        )

    def _digester(self, scope: Scope, *, unasked: bool = False) -> Digester:
        from graphmem.digest.digester import Digester  # networkx is slow to import

        engine = self.engine
        return Digester(engine.committer, engine.space, engine.providers, scope, unasked)

    def _start_digesting(self) -> None:
        def digest(scope: Scope, closing: bool) -> bool:
            return self._digester(scope, unasked=True).run(MOST_FACTS_AT_CLOSE if closing else None)

        if self.settings.mode == "dual":
            self._background = Background(digest)
            self.engine.writer.after_judging = self._background.notice

    def _stop_digesting(self) -> None:
        if self._background:
            self._background.close()
