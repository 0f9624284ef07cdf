"""Serves Neo4j Browser's files from its jar, on loopback.

The page talks to Neo4j over Bolt, so Neo4j's own HTTP port stays shut and nothing restarts.
"""

import json
import mimetypes
import zipfile
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from graphmem.errors import InvalidInputError
from graphmem.settings import Settings
from graphmem.store.local.jars import fetch_jars
from graphmem.store.local.state import Running

LOCK = Path(__file__).with_name("neo4j-browser-5.24.0.lock")


def fetch_browser(settings: Settings) -> Path:
    [jar] = fetch_jars(settings.cache_dir, settings.maven_mirror, LOCK)
    return jar


class BrowserSite(ThreadingHTTPServer):
    """It holds no secret: the person who opens the page gives Neo4j the password."""

    def __init__(self, jar: Path, neo4j: Running, port: int = 0) -> None:
        self.jar, self.neo4j = jar, neo4j
        try:
            super().__init__(("127.0.0.1", port), _Files)
        except (OSError, OverflowError) as error:
            raise InvalidInputError(f"cannot listen on port {port}: {error}") from None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/browser/"

    @property
    def policy(self) -> str:
        """Left alone, Browser fetches news and reports usage. This lets it reach only Neo4j."""
        return (
            "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
            f"connect-src 'self' ws://127.0.0.1:{self.neo4j.port}; "
            "form-action 'none'; frame-ancestors 'none'"
        )


class _Files(BaseHTTPRequestHandler):
    server: BrowserSite

    def do_GET(self) -> None:
        name = urlsplit(self.path).path.lstrip("/")
        if not name:  # Browser asks here where Neo4j is
            found = {"bolt_direct": self.server.neo4j.uri}
            return self._send(json.dumps(found).encode(), "application/json")
        name += "index.html" * name.endswith("/")
        try:
            with zipfile.ZipFile(self.server.jar) as jar:
                body = jar.read(name)
        except KeyError:
            return self.send_error(HTTPStatus.NOT_FOUND)
        return self._send(body, mimetypes.guess_type(name)[0] or "application/octet-stream")

    def _send(self, body: bytes, content_type: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", self.server.policy)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """A page load is a hundred requests."""
