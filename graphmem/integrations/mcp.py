"""The MCP server as an object, for a program that serves it itself."""

import os
from typing import TYPE_CHECKING, Any

from graphmem.client.awaited import MemoryClient
from graphmem.inputs import checked_name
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
    given = {"user_id": user_id, "app_id": app_id, "agent_id": agent_id}
    for name in ("user_id", "agent_id"):
        if given[name] is None:
            given[name] = os.environ.get(f"GRAPHMEM_{name.upper()}") or None
    pins = {name: checked_name(value, name) for name, value in given.items() if value is not None}
    return create_server(client or MemoryClient(**settings), Binding(**pins, read_only=read_only))
