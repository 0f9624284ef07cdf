"""Command-line flags: those of an operation, from its signature, and those for settings."""

import argparse
import json
import os
import sys
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from graphmem.errors import InvalidInputError

if TYPE_CHECKING:
    from graphmem.serve.operations import Operation
    from graphmem.settings import Settings

_SETTINGS = {
    "storage_dir": "the folder of the local server",
    "uri": "your own Neo4j; the password comes from GRAPHMEM_PASSWORD",
    "mode": "system1 or dual",
    "timezone": "for dates without a zone",
    "embed_model": "a sentence-transformers model",
    "config_file": "a YAML file of settings",
}
_TIME = "ISO date or time, or Unix seconds"
_HELP = {
    "user_id": "default: GRAPHMEM_USER_ID",
    "memory_at": f"when it was said: {_TIME}",
    "as_of": f"what was true then: {_TIME}",
    "since": f"from this time on: {_TIME}",
    "until": f"up to this time: {_TIME}",
    "metadata": "a JSON object",
    "request_id": "repeating it stores nothing twice",
    "layers": "L0, L1, L2 or L3",
}


def add_common_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings and output")
    for name, meaning in _SETTINGS.items():
        group.add_argument(_flag(name), default=argparse.SUPPRESS, help=meaning)
    group.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print JSON")


def settings_from(flags: argparse.Namespace, **defaults: Any) -> "Settings":
    from graphmem.settings import Settings

    return Settings.load(**defaults | {k: v for k, v in vars(flags).items() if k in _SETTINGS})


def add_operation_flags(parser: argparse.ArgumentParser, operation: "Operation") -> None:
    names = [parameter.name for parameter in operation.parameters]
    for parameter in operation.parameters:
        name, kinds = parameter.name, (parameter.annotation, *get_args(parameter.annotation))
        options: dict[str, Any] = {"default": argparse.SUPPRESS, "help": _HELP.get(name)}
        by_name = parameter.kind is Parameter.KEYWORD_ONLY
        if name.endswith("_id") and f"{name}s" in names:
            continue  # the repeatable flag covers it
        if name == "messages":
            parser.add_argument("--messages-json", help="a JSON list of messages")
            parser.add_argument("--messages-file", help="a file with such a list; - for stdin")
        elif parameter.default is Parameter.empty and name != "content" and not by_name:
            parser.add_argument(name)
        elif bool in kinds:
            action = argparse.BooleanOptionalAction if parameter.default else "store_true"
            parser.add_argument(_flag(name), action=action, **options)
        elif any("Sequence" in str(kind) for kind in kinds):
            one = name.removesuffix("s")
            options["help"] = ", ".join(filter(None, [options["help"], "repeatable"]))
            parser.add_argument(
                _flag(one), dest=name, metavar=one.upper(), action="append", **options
            )
        else:
            convert = next((kind for kind in (str, int, float) if kind in kinds), str)
            required = parameter.default is Parameter.empty
            parser.add_argument(_flag(name), type=convert, required=required, **options)


def arguments_from(flags: argparse.Namespace, operation: "Operation") -> dict[str, Any]:
    given = vars(flags)
    parameters = {parameter.name: parameter for parameter in operation.parameters}
    arguments = {name: given[name] for name in parameters if name in given}
    if "user_id" in parameters and (user_id := os.environ.get("GRAPHMEM_USER_ID")):
        arguments.setdefault("user_id", user_id)
    for name in arguments.keys() & {"metadata", "parameters"}:
        arguments[name] = _json(arguments[name], _flag(name))
    inline, path = given.get("messages_json"), given.get("messages_file")
    if inline is not None and path is not None:
        raise InvalidInputError("give --messages-json or --messages-file, not both")
    if inline is not None:
        arguments["messages"] = _json(inline, "--messages-json")
    if path is not None:
        try:
            written = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
        except OSError as error:
            raise InvalidInputError(f"cannot read {path}: {error.strerror}") from None
        arguments["messages"] = _json(written, path)
    return arguments


def _json(written: str | bytes, origin: str) -> Any:
    try:
        return json.loads(written)
    except UnicodeDecodeError as error:
        raise InvalidInputError(f"{origin} is not UTF-8: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"{origin} is not valid JSON: {error}") from None


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
