"""An agentica workspace whose memory is graphmem."""

from pathlib import Path
from typing import Any

from agentica.workspace import Workspace

from graphmem.integrations.agentica.hooks import MemoryHooks
from graphmem.integrations.agentica.memory import AgenticaMemory
from graphmem.integrations.agentica.stock_search import MemoryFile, StockSearch
from graphmem.integrations.agentica.tool import MemoryTool
from graphmem.integrations.person import (
    PROFILE_TOKENS,
    RECALL_TOKENS,
    distinct,
    never_failing,
)
from graphmem.results import context_block
from graphmem.text.secrets import redact


class GraphMemWorkspace(Workspace):
    """Give `hooks` to each run for recall and capture, and `tool` to the agent for full search."""

    def __init__(self, memory: AgenticaMemory, path: str | Path | None = None) -> None:
        super().__init__(path, user_id=memory.user_id)
        self._memory, self._opening_message = memory, ""
        self._stock_search = StockSearch()
        self.hooks, self.tool = MemoryHooks(self), MemoryTool()
        self.initialize()

    @property
    def memory(self) -> AgenticaMemory:
        """The memory of whoever `set_user` or `Agent(user_id=...)` named last."""
        return self._memory.for_user(self.user_id)

    async def freeze_snapshots(self, query: str = "") -> None:
        """Freezes nothing: a snapshot would outlive a changed fact, or a change of user."""
        self._opening_message = query

    async def get_memory_index_prompt(self) -> str:
        """For the system prompt: the standing facts, and what bears on the first message."""
        opening = self._opening_message
        with never_failing("recall"):
            found = await self.memory.run(lambda it: [*it.standing(), *it.recall(opening)])
            return context_block(distinct(found), PROFILE_TOKENS + RECALL_TOKENS)
        return ""

    async def get_relevant_memories(
        self, query: str = "", limit: int = 5, already_surfaced: set[str] | None = None
    ) -> str:
        """`already_surfaced` holds the ids to leave out, and gains those returned."""
        shown = set() if already_surfaced is None else already_surfaced
        found = await self.memory.run(
            lambda it: it.recall(query, limit) if query else it.standing()
        )
        fresh = [memory for memory in found if memory.memory_id not in shown][:limit]
        shown.update(memory.memory_id for memory in fresh)
        return context_block(fresh, RECALL_TOKENS)

    async def write_memory_entry(
        self,
        title: str,
        content: str,
        memory_type: str = "project",
        description: str = "",
        *,
        source: str = "verified",
        evidence_refs: list[str] | None = None,
    ) -> str:
        """An entry from a source that agentica does not trust waits in its quarantine folder."""
        if source not in self._MEMORY_TRUSTED_SOURCES:
            texts = redact(title), redact(content), memory_type, redact(description)
            return str(
                await super().write_memory_entry(*texts, source=source, evidence_refs=evidence_refs)
            )
        # The title is left out: metadata would keep its words after the fact is erased.
        written = await self.memory.add_messages(
            [{"role": "user", "content": content}], metadata={"memory_type": memory_type}
        )
        return ", ".join([memory.memory_id for memory in written.memories] or written.source_ids)

    async def promote_memory_candidate(self, filename: str) -> str | None:
        stored: str | None = await super().promote_memory_candidate(filename)
        if stored:
            self.reject_memory_candidate(filename)
        return stored

    async def archive_conversation(
        self, messages: list[dict[str, Any]], session_id: str | None = None
    ) -> str:
        written = await self.memory.add_messages(messages, session_id=session_id, wait=False)
        return ", ".join(written.source_ids)

    def search_memory(
        self, query: str, limit: int = 5, min_score: float = 0.1
    ) -> list[dict[str, Any]]:
        """In agentica's shape, where `file_path` holds the memory's id."""
        return [
            {"content": hit.content, "file_path": hit.memory_id, "score": hit.score}
            for hit in self.memory.person().recall(query, limit)
            if hit.score >= min_score
        ]

    def get_all_memory_files(self) -> list[MemoryFile]:
        return self._stock_search.files(self.memory.person())

    def compute_relevance_score(self, query_lower: str, text_lower: str) -> float:
        if MemoryFile.holds(text_lower):
            return self._stock_search.score(self.memory.person(), query_lower, text_lower)
        return float(Workspace.compute_relevance_score(query_lower, text_lower))

    def delete_user(self, user_id: str, confirm: bool = False) -> bool:
        """Also erases the user's memories, for good."""
        had_files = bool(super().delete_user(user_id, confirm))
        person = self._memory.for_user(user_id).person()
        return person.client.delete_bulk(confirm=confirm, **person.writing).deleted > 0 or had_files
