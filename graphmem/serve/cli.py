"""The `graphmem` command."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from keyword import iskeyword
from typing import Any

from graphmem.client.sync import SyncMemoryClient
from graphmem.errors import GraphMemError
from graphmem.serve.flags import (
    add_common_flags,
    add_operation_flags,
    arguments_from,
    settings_from,
)
from graphmem.serve.operations import OPERATIONS, Operation, to_json
from graphmem.serve.readable import readable

# Each is a module in graphmem.serve.commands, imported only when it is named.
COMMANDS = {
    "demo": "Tell the memory a short story, and ask it questions.",
    "fetch": "Download the server and the models, so that everything works offline.",
    "db": "Start, stop or describe the local Neo4j server, or open its Browser.",
    "serve": "Serve the REST API.",
    "mcp": "Serve MCP, on stdio or over HTTP.",
    "export": "Write a scope, or the whole store, as JSON Lines.",
    "import": "Read an export, a chat history or a mem0 dump.",
    "cypher": "Run a named query, or any read-only statement.",
    "check": "Test the graph's invariants.",
    "view": "Open a user's memory as an interactive page.",
    "reembed": "Move the store to the embedder in the settings.",
}
_OTHER_NAMES = {"delete_bulk": ["delete-scope"]}


def build_parser(words: Sequence[str]) -> argparse.ArgumentParser:
    """Only a command that is among `words` gets its flags."""
    parser = argparse.ArgumentParser(prog="graphmem", description="Long-term memory for AI agents.")
    add_common_flags(parser)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for operation in OPERATIONS.values():
        name, *aliases = names = [
            operation.name.replace("_", "-"),
            *_OTHER_NAMES.get(operation.name, []),
        ]
        summary = operation.summary
        command = commands.add_parser(name, aliases=aliases, help=summary, description=summary)
        if set(names) & set(words):
            add_operation_flags(command, operation)
            add_common_flags(command)
            command.set_defaults(run=partial(_run_operation, operation))
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in words:
            module = import_module(f"graphmem.serve.commands.{name}{'_' * iskeyword(name)}")
            module.configure(command)
            add_common_flags(command)
            command.set_defaults(run=module.run)
    return parser


def _run_operation(operation: Operation, flags: argparse.Namespace) -> None:
    arguments = arguments_from(flags, operation)
    with SyncMemoryClient(settings_from(flags)) as client:
        _show(operation(client, arguments), flags)  # a page may need the client while it prints


def _show(result: Any, flags: argparse.Namespace) -> None:
    if "json" in flags:
        print(json.dumps(to_json(result), ensure_ascii=False, indent=2))
    else:
        for line in readable(result):
            print(line)


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    flags = build_parser(words).parse_args(words)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        if (result := flags.run(flags)) is not None:
            _show(result, flags)
        sys.stdout.flush()
    except GraphMemError as error:
        if "json" in flags:
            _show({"success": False, "error_code": error.code, "error_message": str(error)}, flags)
        print(f"graphmem: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # `graphmem list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0
