"""The tools that Hermes's model may call. None takes a user, an app or an agent."""

import functools
import json
from collections.abc import Callable, Mapping
from typing import Any

from graphmem.errors import GraphMemError, InvalidInputError
from graphmem.inputs import checked_count
from graphmem.integrations.person import Person
from graphmem.serve.access import Binding
from graphmem.serve.arguments import Arguments
from graphmem.serve.compact import ITEMS, compact
from graphmem.serve.operations import OPERATIONS, to_json
from graphmem.serve.service import PARAMETERS, Service, public_error
from graphmem.text.secrets import redact

# Each operation's tool, with the parameters that a model may set.
_OFFERED = {
    "search": ("query", "limit", "as_of", "since", "until"),
    "add": ("content",),
    "list": ("kind", "limit", "cursor"),
    "history": ("memory_id",),
    "update": ("memory_id", "content"),
    "delete": ("memory_id",),
}
_PAGE = 20


@functools.cache
def _arguments(name: str) -> Arguments:
    return Arguments(PARAMETERS[name][parameter] for parameter in _OFFERED[name])


def schemas() -> list[dict[str, Any]]:
    return [
        {
            "name": f"memory_{name}",
            "description": OPERATIONS[name].summary,
            "parameters": _arguments(name).schema(),
        }
        for name in _OFFERED
    ]


def call(
    tool: str,
    given: Mapping[str, Any],
    connect: Callable[[], Person],
    session_id: str,
    may_write: bool,
) -> str:
    """The result, or the failure, as JSON text."""
    try:
        if (name := tool.removeprefix("memory_")) not in _OFFERED:
            raise InvalidInputError(f"there is no tool {tool!r}")
        arguments, person = _arguments(name).checked(given), connect()
        if arguments.get("content"):
            arguments["content"] = redact(arguments["content"])
        if name == "add":
            arguments["session_id"] = session_id
        if name == "list":
            arguments["limit"] = checked_count(arguments.get("limit") or _PAGE, "limit", ITEMS)
        app_id = person.app_id or person.client.settings.default_app_id
        binding = Binding(**person.writing | {"app_id": app_id}, read_only=not may_write)
        result = Service(person.client).call(name, binding, **arguments)
        answer = {"success": True, **compact(to_json(result))}
    except GraphMemError as error:
        code, message = public_error(error)
        answer = {"success": False, "error_code": code, "error": message}
    return json.dumps(answer, ensure_ascii=False).replace("<", "\\u003c")  # no text opens a tag
