"""`graphmem import`."""

import argparse
import os

from graphmem.client.sync import SyncMemoryClient
from graphmem.errors import ProviderError
from graphmem.serve.flags import settings_from
from graphmem.transfer.archive import is_export
from graphmem.transfer.files import checked_path, opened
from graphmem.transfer.reports import Imported


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="path", help="its format is recognised")
    parser.add_argument(
        "--user-id",
        help="whose messages these are (default: GRAPHMEM_USER_ID, else as the file says); "
        "for an export, only this user",
    )
    parser.add_argument("--app-id", help="the app to import into; for an export, only this app")
    parser.add_argument("--agent-id", help="likewise, the agent")
    parser.add_argument("--session-id", help="the session of messages that name none")


def run(flags: argparse.Namespace) -> Imported | list[Imported]:
    users = [_user_for(path, flags.user_id) for path in flags.paths]
    ids = {name: getattr(flags, name) for name in ("app_id", "agent_id", "session_id")}
    results = []
    with SyncMemoryClient(settings_from(flags)) as client:
        for path, user_id in zip(flags.paths, users, strict=True):
            results.append(result := client.import_file(path, user_id, **ids))
            if result.error:
                raise ProviderError(
                    f"{path} is stored, but {result.pending} turns are not judged: "
                    f"{result.error}. Run this command again to go on"
                )
    return results if len(results) > 1 else results[0]


def _user_for(path: str, given: str | None) -> str | None:
    """GRAPHMEM_USER_ID must not narrow a restore to one user."""
    with opened(checked_path(path)) as file:
        if given is not None or is_export(file):
            return given
    return os.environ.get("GRAPHMEM_USER_ID") or None
