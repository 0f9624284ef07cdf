"""`graphmem db start|stop|status`."""

import argparse

from attrs import frozen

from graphmem.errors import SettingsError
from graphmem.serve.flags import settings_from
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
    parser.add_argument("action", choices=["start", "stop", "status"])


def run(flags: argparse.Namespace) -> ServerReport:
    settings = settings_from(flags)
    if settings.uri:
        raise SettingsError(f"`graphmem db` manages the local server, but uri is {settings.uri}")
    server = LocalServer(settings)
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
