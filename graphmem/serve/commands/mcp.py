"""`graphmem mcp`, which is also installed as `graphmem-mcp`."""

import argparse
import asyncio
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from graphmem.client.awaited import MemoryClient
from graphmem.serve import cli
from graphmem.serve.access import SCOPE_NAMES, Binding, Tokens
from graphmem.serve.flags import settings_from
from graphmem.serve.listener import add_listener_flags, bound, listen, needing
from graphmem.serve.service import Service
from graphmem.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--transport", choices=["stdio", "streamable-http"], default="stdio")
    add_listener_flags(parser, 8765)
    for name in ("user", "agent"):
        meaning = f"hold every call to this {name}; default: GRAPHMEM_{name.upper()}_ID"
        parser.add_argument(f"--{name}-id", help=meaning)
    parser.add_argument("--app-id", help="hold every call to this app")
    parser.add_argument("--read-only", action="store_true", help="offer no tool that writes")


def run(flags: argparse.Namespace) -> None:
    with needing("mcp"):
        from graphmem.serve.mcp import PATH, create_http_app, create_server, serve_stdio
    given = {name: getattr(flags, name) for name in SCOPE_NAMES}
    settings, binding = settings_from(flags), Binding.at_launch(flags.read_only, **given)
    if flags.transport == "stdio":
        with _opening(settings) as client:
            asyncio.run(serve_stdio(create_server(client, binding)))
        return
    tokens = Tokens.load(flags.tokens_file)
    with bound(flags.host, flags.port, tokens) as listener, _opening(settings) as client:
        listen(create_http_app(create_server(client, binding), tokens), listener, PATH)


@contextmanager
def _opening(settings: Settings) -> Iterator[MemoryClient]:
    """The store and the models load meanwhile, since a host waits only seconds for a handshake."""
    client = MemoryClient(settings)
    warming = threading.Thread(target=Service(client).warm, name="graphmem-warm", daemon=True)
    warming.start()
    try:
        yield client
    finally:
        warming.join(10)
        asyncio.run(client.aclose())


def main() -> int:
    return cli.main(["mcp", *sys.argv[1:]])
