"""The client's operations as data, from which the CLI and the servers are built."""

import inspect
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, get_type_hints

import attrs
from attrs import Factory, frozen

from graphmem.client.sync import SyncMemoryClient
from graphmem.model import Memory
from graphmem.results import Page, SearchResult

_LINKS = ("evolution_chain", "sources", "conflicts")


@frozen
class Operation:
    """`fixed` holds arguments that this form of the method always has."""

    name: str
    effect: Literal["read", "write", "destructive"]
    method_name: str = Factory(lambda self: self.name, takes_self=True)
    fixed: Mapping[str, Any] = Factory(dict)
    own_summary: str | None = None

    @property
    def method(self) -> Callable[..., Any]:
        return getattr(SyncMemoryClient, self.method_name)  # type: ignore[no-any-return]

    @property
    def summary(self) -> str:
        return self.own_summary or (inspect.getdoc(self.method) or "").splitlines()[0]

    @property
    def parameters(self) -> list[inspect.Parameter]:
        """With their annotations evaluated."""
        hints = get_type_hints(self.method)
        return [
            parameter.replace(annotation=hints[name])
            for name, parameter in inspect.signature(self.method).parameters.items()
            if name != "self" and name not in self.fixed
        ]

    def __call__(self, client: SyncMemoryClient, arguments: Mapping[str, Any]) -> Any:
        return self.method(client, **arguments, **self.fixed)


# REST serves every one, so none may take a path or a Cypher statement.
OPERATIONS = {
    operation.name: operation
    for operation in [
        Operation("add", "write"),
        Operation("add_raw", "write"),
        Operation("distill", "write"),
        Operation("flush", "write"),
        Operation("search", "read"),
        Operation(
            "search_conversation", "read", "search", {"kind": "turn"}, "Search only what was said."
        ),
        Operation("profile", "read"),
        Operation("get", "read"),
        Operation("history", "read"),
        Operation("list", "read"),
        Operation("update", "write"),
        Operation("delete", "destructive"),
        Operation("undo", "write"),
        Operation("explain", "read"),
        Operation("erase", "destructive"),
        Operation("delete_bulk", "destructive"),
        Operation("list_scopes", "read"),
        Operation("status", "read"),
        Operation("digest", "write"),
        Operation("diff", "read"),
    ]
}


def to_json(value: Any) -> Any:
    """Any result as plain JSON values. Times become ISO text."""
    match value:
        case Memory():
            return _memory(value, _LINKS)
        case SearchResult():
            hits = {hit.memory_id: to_json(hit) for hit in value.hits}
            routes = attrs.asdict(value.memories, recurse=False)
            return {
                "hits": [*hits.values()],
                "memories": {k: [hits[hit.memory_id] for hit in v] for k, v in routes.items()},
                "context": value.context(),
            }
        case Page():
            return {"memories": [*map(to_json, value)], "next_cursor": value.next_cursor}
        case datetime():
            return value.isoformat()
        case Path():
            return str(value)
        case list() | tuple():
            return [*map(to_json, value)]
        case dict():
            return {key: to_json(item) for key, item in value.items()}
        case _ if attrs.has(type(value)):
            return to_json(attrs.asdict(value, recurse=False))
    return value


def _memory(memory: Memory, links: tuple[str, ...]) -> dict[str, Any]:
    """Links lead back to the memory, so a linked one shows only its sources, and a source none."""
    plain: dict[str, Any] = {}
    for field in attrs.fields(type(memory)):
        value = getattr(memory, field.name)
        if field.name in links:
            further = () if field.name == "sources" else ("sources",)
            plain[field.name] = [_memory(other, further) for other in value]
        elif field.name not in _LINKS:
            plain[field.name] = value.isoformat() if isinstance(value, datetime) else value
    return plain
