"""Where each operation is served."""

from attrs import frozen

from graphmem.serve.operations import OPERATIONS
from graphmem.serve.service import PARAMETERS

_MEMORIES = "/v1/memories/"
_PLACES = {
    "add": ("POST", _MEMORIES),
    "list": ("GET", _MEMORIES),
    "delete_bulk": ("DELETE", _MEMORIES),
    "add_raw": ("POST", _MEMORIES + "raw"),
    "search": ("POST", _MEMORIES + "search"),
    "search_conversation": ("POST", _MEMORIES + "search_conversation"),
    "get": ("GET", _MEMORIES + "{memory_id}"),
    "update": ("PUT", _MEMORIES + "{memory_id}"),
    "delete": ("DELETE", _MEMORIES + "{memory_id}"),
    "undo": ("POST", "/v1/verdicts/{verdict_id}/undo"),
    "list_scopes": ("GET", "/v1/scopes/"),
}
_TOOLS = {"search_conversation": "conversation_search", "delete_bulk": "memory_delete_scope"}


@frozen
class Place:
    method: str
    path: str
    tool: str


def _place(name: str) -> Place:
    method = "GET" if OPERATIONS[name].effect == "read" else "POST"
    by_id = "memory_id" in PARAMETERS[name]
    path = f"{_MEMORIES}{{memory_id}}/{name}" if by_id else f"/v1/{name}/"
    return Place(*_PLACES.get(name, (method, path)), _TOOLS.get(name, f"memory_{name}"))


PLACES = {name: _place(name) for name in OPERATIONS}
