"""Operations that store what was said."""

from __future__ import annotations

from graphmem.client.operations import Messages, Operations
from graphmem.model import (
    Metadata,
    Time,
    WriteResult,
)


class Adding(Operations):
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
        workspace_id: str | None = None,
        branch: str | None = None,
        wait: bool = True,
    ) -> WriteResult:
        """Store a statement or a conversation, and judge each claim in it."""
        scope = self.engine.scope(user_id, app_id, agent_id)
        said = content, messages, session_id, memory_at, request_id, metadata
        batch = self.engine.batch(scope, *said, workspace_id=workspace_id, branch=branch)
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
        workspace_id: str | None = None,
        branch: str | None = None,
    ) -> WriteResult:
        """Store turns without judging them. They are searchable at once."""
        scope = self.engine.scope(user_id, app_id, agent_id)
        said = content, messages, session_id, memory_at, request_id, metadata
        batch = self.engine.batch(scope, *said, workspace_id=workspace_id, branch=branch)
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
