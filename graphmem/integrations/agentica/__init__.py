"""Memory for agentica. Only the workspace needs agentica installed."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphmem.integrations.agentica.memory import AgenticaMemory
from graphmem.serve.service import Client

if TYPE_CHECKING:
    from graphmem.integrations.agentica.workspace import GraphMemWorkspace

__all__ = ["AgenticaMemory", "backend", "get_agentica_memory_backend"]

backend = AgenticaMemory


def get_agentica_memory_backend(
    user_id: str = "",
    client: Client | None = None,
    workspace_dir: str | Path | None = None,
    **options: Any,
) -> "GraphMemWorkspace":
    """A workspace for `Agent(workspace=..., enable_long_term_memory=True)`.

    `options` are those of `AgenticaMemory`.
    """
    return AgenticaMemory(user_id, client, **options).as_workspace(workspace_dir)
