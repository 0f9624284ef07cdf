"""Recall before each turn, and capture after it."""

from itertools import takewhile
from typing import TYPE_CHECKING, Any

from agentica.agent.hooks import RunHooks

from graphmem.integrations.person import never_failing

if TYPE_CHECKING:
    from graphmem.integrations.agentica.workspace import GraphMemWorkspace


class MemoryHooks(RunHooks):
    """For `agent.run(message, hooks=workspace.hooks)`."""

    def __init__(self, workspace: "GraphMemWorkspace") -> None:
        self._workspace = workspace

    async def on_user_prompt(self, agent: Any, message: str, **_: Any) -> str | None:
        with never_failing("recall"):
            if block := await self._workspace.memory.retrieve(message):
                return f"{block}\n\n{message}"
        return None

    async def on_agent_end(self, agent: Any, output: Any, **_: Any) -> None:
        archived = agent.enable_long_term_memory and agent.long_term_memory_config.auto_archive
        if archived and agent.workspace is self._workspace:
            return  # agentica's own hook stores this turn
        asked, reply = _new_messages(agent.run_input), output if isinstance(output, str) else ""
        run = [message.to_model_dict() for message in agent.run_response.messages or ()]
        with never_failing("store a turn"):
            await self._workspace.memory.run(
                lambda person: person.record_turn(asked, reply, run, session_id=agent.session_id)
            )


def _new_messages(run_input: Any) -> list[Any]:
    """A run's input is text, content parts, a message, or a transcript that ends in new ones."""
    items = run_input if isinstance(run_input, list) else [run_input]
    if not all(isinstance(item, dict) and "role" in item for item in items):
        return [{"role": "user", "content": items}]
    return list(takewhile(lambda message: message["role"] == "user", items[::-1]))[::-1]
