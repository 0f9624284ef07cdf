"""`graphmem db start|stop|status|browser`."""

import argparse
import webbrowser
from contextlib import suppress
from threading import Thread

from attrs import frozen

from graphmem.errors import SettingsError
from graphmem.serve.flags import settings_from
from graphmem.settings import Settings
from graphmem.store.local.browser import BrowserSite, fetch_browser
from graphmem.store.local.server import LocalServer


@frozen
class ServerReport:
    running: bool
    storage_dir: str
    uri: str | None = None
    username: str | None = None
    password_file: str | None = None
    pid: int | None = None
    clients: int = 0


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["start", "stop", "status", "browser"])
    browser = parser.add_argument_group("browser: serve Neo4j Browser until Ctrl-C")
    browser.add_argument("--port", type=int, default=0, help="on loopback; default: a free one")
    browser.add_argument("--no-open", action="store_true", help="only print the address")


def run(flags: argparse.Namespace) -> ServerReport | None:
    settings = settings_from(flags)
    if settings.uri:
        raise SettingsError(f"`graphmem db` manages the local server, but uri is {settings.uri}")
    server = LocalServer(settings)
    if flags.action == "browser":
        _serve_browser(server, settings, flags)
        return None
    if flags.action == "start":
        server.start()
        server.keep_running()
        server.leave()
    elif flags.action == "stop":
        server.stop()
    folder, running = server.folder, server.folder.running()
    if not running:
        return ServerReport(False, str(folder.path))
    return ServerReport(
        True,
        str(folder.path),
        running.uri,
        "neo4j",
        str(folder.password_file),
        running.pid,
        folder.count_clients(),
    )


def _serve_browser(server: LocalServer, settings: Settings, flags: argparse.Namespace) -> None:
    jar = fetch_browser(settings)
    try:
        with BrowserSite(jar, server.start(), flags.port) as site, suppress(KeyboardInterrupt):
            print(f"Neo4j Browser: {site.url}")
            print(f"Log in as neo4j, with the password in {server.folder.password_file}")
            print("Ctrl-C stops it.", flush=True)
            if not flags.no_open:  # a browser in the terminal would block, and never be served
                Thread(target=webbrowser.open, args=[site.url], daemon=True).start()
            site.serve_forever()
    finally:
        server.leave()
