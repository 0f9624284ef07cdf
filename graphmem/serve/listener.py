"""The socket and the process of an HTTP server."""

import argparse
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from graphmem.errors import SettingsError
from graphmem.serve.access import Tokens
from graphmem.text.hosts import is_loopback

if TYPE_CHECKING:
    from starlette.types import ASGIApp


@contextmanager
def needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise SettingsError(f'{error.name} is missing: pip install ".[{extra}]"') from None


def add_listener_flags(parser: argparse.ArgumentParser, port: int) -> None:
    parser.allow_abbrev = False  # or `--token SECRET` would be read as a file's name
    parser.add_argument("--host", default="127.0.0.1", help="any but loopback needs a token")
    parser.add_argument("--port", type=int, default=port, help=f"default: {port}; 0 picks one")
    parser.add_argument("--tokens-file", help="a YAML list of tokens, besides GRAPHMEM_TOKEN")


@contextmanager
def bound(host: str, port: int, tokens: Tokens) -> Iterator[socket.socket]:
    """Takes the address before anything slow starts. It accepts no connection until `listen`."""
    if not 0 <= port <= 65535:
        raise SettingsError(f"--port must be from 0 to 65535, not {port}")
    try:
        family, kind, protocol, _, address = min(
            socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        )
    except (OSError, UnicodeError) as error:
        raise SettingsError(f"--host {host!r} is not an address: {error}") from None
    if not tokens and not is_loopback(str(address[0])):
        raise SettingsError(f"serving on {host} needs a token: set GRAPHMEM_TOKEN or --tokens-file")
    # asyncio turns Nagle's delay off only on a socket that names its protocol.
    with socket.socket(family, kind, protocol) as listener:
        if sys.platform != "win32":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind(address)
        except OSError as error:
            raise SettingsError(f"cannot serve on {host}:{port}: {error.strerror}") from None
        yield listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def listen(app: "ASGIApp", listener: socket.socket, path: str = "") -> None:
    """Serves until interrupted or terminated."""
    import uvicorn

    # uvicorn raises the signal again once it has stopped. Exiting lets the client close.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    listener.listen()
    print(f"Serving on {url_of(listener)}{path}", file=sys.stderr, flush=True)
    # No access log: a query string holds users' ids and filters.
    config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none")
    uvicorn.Server(config).run([listener])
