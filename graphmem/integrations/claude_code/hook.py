"""The `graphmem-hook` command. It never exits with 2, which would block the host's prompt."""

import argparse
import json
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from graphmem.errors import InvalidInputError
from graphmem.transfer.warm_folder import WarmFolder

ACTIONS = {
    "search": "read a prompt's event on stdin, and print the memories for it",
    "ingest": "read a finished turn's event on stdin, and store the turn",
    "install": "set the host up, with the flags given here",
    "uninstall": "undo install; the memories are kept",
    "status": "show each warm process, its queue and its log",
    "stop": "stop the warm processes",
}


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="graphmem-hook",
        description="Automatic recall and capture for an agent host.",
        epilog="\n".join(f"{name:<10} {meaning}" for name, meaning in ACTIONS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
    )
    flag = parser.add_argument
    flag("action", choices=ACTIONS)
    flag("--host", choices=["claude-code", "openclaw"], default="claude-code")
    flag("--user-id", help="default: GRAPHMEM_USER_ID, then your login name")
    flag("--agent-id", help="whose scope takes the turns; default: GRAPHMEM_AGENT_ID, then none")
    flag("--storage-dir", help="the folder of the local server")
    flag("--config-file", help="a YAML file of settings")
    flag("--limit", type=int, help="the most memories for one prompt")
    flag("--min-score", type=float, help="from 0 to 1")
    flag("--wait", type=float, help="seconds that a prompt waits for its memories")
    flag("--idle", type=float, help="seconds without a hook after which the warm process stops")
    flag("--directory", default=None, help="where install writes")
    flag("--owner", dest="owners", action="append", help="OpenClaw: CHANNEL:SENDER that is you")
    return parser


def main(words: Sequence[str] | None = None) -> int:
    try:
        options = vars(build_parser().parse_args(words))
    except SystemExit as stop:
        return 1 if stop.code else 0
    action, directory = options.pop("action"), options.pop("directory")
    package = options.pop("host").replace("-", "_")
    automatic = action in ("search", "ingest")
    try:
        if "owners" in options and package != "openclaw":
            raise InvalidInputError("--owner needs --host openclaw")
        host = import_module(f"graphmem.integrations.{package}").backend(**options)
        if automatic:
            if answer := getattr(host, action)(_event()):
                print(json.dumps(answer))
        elif action == "status":
            print("\n\n".join(map(_status, WarmFolder.in_use())) or "No hook has run yet.")
        elif action == "stop":
            for folder in WarmFolder.in_use():
                folder.address_file.unlink(missing_ok=True)
        else:
            print(getattr(host, action)(directory))
    except Exception as error:
        print(f"graphmem-hook: {error}", file=sys.stderr)
        return 0 if automatic else 1
    return 0


def _event() -> dict[str, Any]:
    try:
        event = json.loads(sys.stdin.buffer.read())
    except ValueError as error:
        raise InvalidInputError(f"stdin is not JSON: {error}") from None
    if not isinstance(event, dict):
        raise InvalidInputError("stdin must be a JSON object")
    return event


def _status(folder: WarmFolder) -> str:
    address = folder.address()
    log = folder.log.read_text("utf-8", "replace").splitlines()
    return "\n".join(
        [
            f"process: {address['pid']}, on port {address['port']}" if address else "process: none",
            f"queued: {len(folder.queued())}",
            f"refused: {len([*folder.refused.iterdir()])}",
            f"folder: {folder.path}",
            *(f"log: {line}" for line in log[-5:]),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
