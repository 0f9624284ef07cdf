"""One person's memory, as a host uses it around each turn."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Any

from attrs import frozen

from graphmem import limits
from graphmem.client.operations import Messages
from graphmem.client.sync import SyncMemoryClient
from graphmem.errors import GraphMemError, InvalidInputError
from graphmem.integrations.prompts import query_for
from graphmem.model import Hit, Memory, WriteResult
from graphmem.serve.service import Client
from graphmem.text.secrets import redact_messages
from graphmem.text.wording import without_context_blocks

logger = logging.getLogger("graphmem")
RECALL_TOKENS = 800
PROFILE_TOKENS = 600


@frozen
class Person:
    """Without an `agent_id`, reads cover all of the person's agents."""

    client: SyncMemoryClient
    user_id: str
    app_id: str | None = None
    agent_id: str | None = None

    @property
    def writing(self) -> dict[str, Any]:
        return {"user_id": self.user_id, "app_id": self.app_id, "agent_id": self.agent_id}

    @property
    def reading(self) -> dict[str, Any]:
        return {
            "user_id": self.user_id,
            "app_ids": None if self.app_id is None else [self.app_id],
            "agent_ids": None if self.agent_id is None else [self.agent_id],
        }

    @property
    def _workspace(self) -> str | None:
        return str(Path.cwd()) if self.client.settings.coding_enabled else None

    def recall(self, prompt: str, limit: int = 10) -> Sequence[Hit]:
        """What bears on a prompt of any length, or nothing if no memory does."""
        if not (query := query_for(without_context_blocks(prompt))):
            return []
        found = self.client.search(query, limit=limit, workspace_id=self._workspace, **self.reading)
        return found.hits if found.relevant else []

    def standing(self) -> Sequence[Memory]:
        return self.client.profile(max_tokens=PROFILE_TOKENS, **self.reading).memories

    def record(self, messages: Messages, **options: Any) -> WriteResult:
        """Store turns without their keys and passwords. `options` go to `add`."""
        if isinstance(messages, list | tuple):
            messages = redact_messages(map(_without_our_blocks, messages))
        return self.client.add(messages=messages, **self.writing, **options)

    def record_turn(
        self, asked: Messages, reply: str, transcript: Messages, **options: Any
    ) -> WriteResult:
        """With coding memory, the tool calls that end `transcript` are stored too."""
        steps = _tool_steps(transcript) if self._workspace else []
        messages = [*asked, *steps, {"role": "assistant", "content": reply}]
        return self.record(messages, workspace_id=self._workspace, wait=False, **options)


def _tool_steps(transcript: Messages) -> list[dict[str, Any]]:
    """The calls and results since the last prompt. Output is cut, so that it costs no turn."""
    steps = []
    for message in takewhile(lambda one: one.get("role") != "user", reversed(transcript)):
        if message.get("role") == "tool":
            output = str(message.get("content") or "")[: limits.MESSAGE_CHARS // 2]
            call_id = message.get("tool_call_id")
            steps.append({"role": "tool", "content": output, "tool_call_id": call_id})
        elif calls := message.get("tool_calls"):
            steps.append({"role": "assistant", "tool_calls": calls})
    return steps[::-1]


def check_client(client: object, settings: Mapping[str, Any]) -> None:
    if not isinstance(client, Client | None):
        raise InvalidInputError(
            f"client must be a MemoryClient or a SyncMemoryClient, not {type(client).__name__}"
        )
    if client and settings:
        raise InvalidInputError(f"give client or settings, not both: {', '.join(settings)}")


def distinct(memories: Sequence[Memory]) -> list[Memory]:
    first: dict[str, Memory] = {}
    for memory in memories:
        first.setdefault(memory.memory_id, memory)
    return list(first.values())


@contextmanager
def never_failing(doing: str) -> Iterator[None]:
    """For work that nobody asked for: its failure is logged, and the conversation goes on."""
    try:
        yield
    except GraphMemError as error:
        logger.warning("graphmem could not %s: %s", doing, error)


def _without_our_blocks(message: Any) -> Any:
    """Before redaction, which could take a block's closing tag for a password."""
    if isinstance(message, dict) and isinstance(message.get("content"), str):
        return message | {"content": without_context_blocks(message["content"])}
    return message
