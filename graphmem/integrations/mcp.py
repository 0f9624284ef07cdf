"""The MCP server as an object, for a program that serves it itself."""

from typing import TYPE_CHECKING, Any

from graphmem.client.awaited import MemoryClient
from graphmem.integrations.person import check_client
from graphmem.serve.access import Binding
from graphmem.serve.listener import needing
from graphmem.serve.service import Client

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server


def backend(
    *,
    client: Client | None = None,
    user_id: str | None = None,
    app_id: str | None = None,
    agent_id: str | None = None,
    read_only: bool = False,
    **settings: Any,
) -> "Server[Any]":
    """The ids hold every call to that user, app or agent, as the flags of `graphmem-mcp` do."""
    check_client(client, settings)
    with needing("mcp"):
        from graphmem.serve.mcp import create_server
    binding = Binding.at_launch(read_only, user_id=user_id, app_id=app_id, agent_id=agent_id)
    return create_server(client or MemoryClient(**settings), binding)
