"""The memory module: store messages, retrieve a block for a prompt."""

import asyncio
import copy
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from graphmem.client.awaited import MemoryClient
from graphmem.errors import GraphMemError
from graphmem.inputs import checked_name, checked_text
from graphmem.integrations.person import RECALL_TOKENS, Person, check_client
from graphmem.limits import MESSAGE_CHARS
from graphmem.model import WriteResult
from graphmem.results import context_block
from graphmem.serve.service import Client, Service

if TYPE_CHECKING:
    from graphmem.integrations.agentica.workspace import GraphMemWorkspace

T = TypeVar("T")


class AgenticaMemory:
    """One user's memory. Without `client`, it opens its own with `settings`, on first use."""

    def __init__(
        self,
        user_id: str = "",
        client: Client | None = None,
        *,
        app_id: str | None = None,
        agent_id: str | None = None,
        **settings: Any,
    ) -> None:
        check_client(client, settings)
        self.user_id = checked_name(user_id, "user_id")
        self.app_id, self.agent_id = app_id, agent_id
        self.client = client or MemoryClient(**settings)
        self._owns_client = client is None

    def for_user(self, user_id: str) -> Self:
        """Another user's memory, on the same client."""
        other = copy.copy(self)
        other.user_id = checked_name(user_id, "user_id")
        return other

    def person(self) -> Person:
        """Blocks while an async client first connects."""
        return Person(Service(self.client).client, self.user_id, self.app_id, self.agent_id)

    async def run(self, work: Callable[[Person], T]) -> T:
        """Do blocking work off the event loop."""
        return await asyncio.to_thread(lambda: work(self.person()))

    async def add_messages(self, messages: Sequence[Any], **options: Any) -> WriteResult:
        """Store dicts or agentica messages, redacted. `options` go to `add`."""
        if isinstance(messages, list | tuple):
            messages = [m.to_model_dict() if hasattr(m, "to_model_dict") else m for m in messages]
        return await self.run(lambda person: person.record(messages, **options))

    async def retrieve(self, query: str, limit: int = 10, max_tokens: int = RECALL_TOKENS) -> str:
        """A block for a prompt, or "" if nothing stored bears on the query."""
        checked_text(query, "query", MESSAGE_CHARS, blank=True)
        return context_block(await self.run(lambda person: person.recall(query, limit)), max_tokens)

    def as_workspace(self, workspace_dir: str | Path | None = None) -> "GraphMemWorkspace":
        """`workspace_dir` holds agentica's own files, such as AGENTS.md, and no memories."""
        if not find_spec("agentica"):
            raise GraphMemError('a workspace needs agentica: pip install ".[agentica]"')
        from graphmem.integrations.agentica.workspace import GraphMemWorkspace

        return GraphMemWorkspace(self, workspace_dir)

    async def aclose(self) -> None:
        """Close the client, unless the caller supplied it."""
        if self._owns_client and isinstance(self.client, MemoryClient):
            await self.client.aclose()
