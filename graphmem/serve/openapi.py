"""The OpenAPI document, from the operations' signatures."""

import inspect
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any, get_args, get_origin, get_type_hints

import attrs
from pydantic import TypeAdapter

from graphmem.model import Hit, Memory
from graphmem.results import Page, Routes, SearchResult
from graphmem.serve.actions import ACTIONS, Actions, arguments_of
from graphmem.serve.arguments import Arguments, members
from graphmem.serve.calls import Call
from graphmem.serve.routes import PLACES

CURSOR_HEADER = "X-Next-Cursor"
Schema = dict[str, Any]
_TEXT = {"type": "string"}
_ERROR = {
    "type": "object",
    "required": ["success", "error_code", "error_type", "error_message"],
    "properties": {
        "success": {"const": False},
        "error_code": {"type": "integer", "description": "The HTTP status"},
        "error_type": {"type": "string", "description": "A stable code, such as not_found"},
        "error_message": _TEXT,
    },
}
_ANSWER = {"type": "object", "properties": {"success": {"const": True}, "data": {"type": "object"}}}


def document(calls: Mapping[str, Call]) -> Schema:
    shapes = _Shapes()
    paths: dict[str, Schema] = {}
    for name, call in calls.items():
        place, returned = PLACES[name], get_type_hints(call.operation.method)["return"]
        is_paged = "cursor" in call.arguments.parameters
        result = shapes.of(list[Memory] if is_paged else returned)
        entry = _entry(name, call.operation.summary, result)
        entry |= _inputs(call.arguments, place.method, place.path)
        if is_paged:
            header = {"description": "The cursor of the next page, if any", "schema": _TEXT}
            entry["responses"]["200"]["headers"] = {CURSOR_HEADER: header}
        paths.setdefault(place.path, {})[place.method.lower()] = entry
    for name, method in ACTIONS.items():
        summary = (inspect.getdoc(getattr(Actions, method)) or "").splitlines()[0]
        entry = _entry(f"action_{name}", summary, _ANSWER) | _inputs(arguments_of(name), "POST", "")
        paths[f"/v1/actions/{name}"] = {"post": entry}
    health = _entry("health", "Whether the server is up.", {"type": "object"})
    paths["/health"] = {"get": health | {"security": []}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "graphmem", "version": version("graphmem")},
        "paths": paths,
        "security": [{"token": []}, {}],
        "components": {
            "schemas": shapes.named | {"Error": _ERROR},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _content(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}


def _reference(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _entry(name: str, summary: str, result: Schema) -> Schema:
    responses = {
        "200": {"description": "Success", **_content(result)},
        "default": {"description": "Failure", **_content(_reference("Error"))},
    }
    return {"operationId": name, "summary": summary, "responses": responses}


def _inputs(arguments: Arguments, method: str, path: str) -> Schema:
    schema = arguments.schema()
    fields, required = schema["properties"], schema.pop("required", [])
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": fields.pop(name)}
        for name in [*fields]
        if f"{{{name}}}" in path
    ]
    required = [name for name in required if name in fields]
    if method in ("POST", "PUT"):
        body = {"required": bool(required), **_content(schema | {"required": required})}
        return {"parameters": parameters, "requestBody": body}
    for name, field in fields.items():
        shape = _content(field) if field.get("type") == "object" else {"schema": field}
        parameters.append({"name": name, "in": "query", "required": name in required, **shape})
    return {"parameters": parameters}


class _Shapes:
    """The JSON Schema of what `to_json` makes of each type."""

    def __init__(self) -> None:
        self.named: dict[str, Schema] = {}

    def of(self, annotation: Any) -> Schema:
        origin = get_origin(annotation) or annotation
        if len(members(annotation)) > 1:
            return {"anyOf": [*map(self.of, members(annotation))]}
        if origin is list:
            return {"type": "array", "items": self.of(get_args(annotation)[0])}
        if origin in (dict, tuple):
            return {"type": "object" if origin is dict else "array"}
        if annotation is not Page and not attrs.has(annotation):
            return TypeAdapter(annotation).json_schema()
        name = annotation.__name__
        if name not in self.named:
            self.named[name] = {"type": "object"}  # first, since a memory holds memories
            fields = _fields(annotation).items()
            self.named[name]["properties"] = {key: self.of(kind) for key, kind in fields}
        return _reference(name)


def _fields(result: type) -> dict[str, Any]:
    if result is Page:
        return {"memories": list[Memory], "next_cursor": str | None, "context": str}
    if result is SearchResult:
        return {"hits": list[Hit], "memories": Routes, "context": str}
    return get_type_hints(result)
