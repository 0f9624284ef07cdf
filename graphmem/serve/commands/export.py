"""`graphmem export`."""

import argparse

from graphmem.client.sync import SyncMemoryClient
from graphmem.serve.flags import settings_from
from graphmem.transfer.reports import Exported


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", help="the file to write, or to replace")
    # GRAPHMEM_USER_ID is not read: it would turn a backup of the store into one of a user.
    parser.add_argument("--user-id", help="only this user; default: every user")
    parser.add_argument("--app-id", help="only this app; default: every app")
    parser.add_argument("--agent-id", help="only this agent; default: every agent")


def run(flags: argparse.Namespace) -> Exported:
    with SyncMemoryClient(settings_from(flags)) as client:
        return client.export(
            flags.path, flags.user_id, app_id=flags.app_id, agent_id=flags.agent_id
        )
