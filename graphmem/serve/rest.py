"""The REST API: one route for each of the client's operations."""

import time
import uuid
from collections import defaultdict
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import cache, partial
from importlib.metadata import version
from inspect import Parameter
from typing import Any
from urllib.parse import parse_qs

from pydantic_core import to_json as json_bytes
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from graphmem.errors import InvalidInputError, LimitError
from graphmem.model import WriteResult
from graphmem.results import Page, SearchResult
from graphmem.serve import dual_mem
from graphmem.serve.access import Tokens
from graphmem.serve.actions import Actions, arguments_of
from graphmem.serve.arguments import Arguments, parsed_json
from graphmem.serve.calls import Call
from graphmem.serve.guard import BODY_BYTES, Guard, binding_of, failure
from graphmem.serve.openapi import CURSOR_HEADER, document
from graphmem.serve.operations import OPERATIONS, to_json
from graphmem.serve.routes import PLACES
from graphmem.serve.service import Client, Service, public_error

PAGE = 100
Handler = Callable[[Request, bytes], Response]
_MAX_TOKENS = Parameter("max_tokens", Parameter.KEYWORD_ONLY, default=800, annotation=int)
_STATUSES = {
    "invalid_input": 400,
    "limit_exceeded": 400,
    "forbidden": 403,
    "not_found": 404,
    "conflict": 409,
    "body_too_large": 413,
    "store_unavailable": 503,
}


class BodyTooLargeError(LimitError):
    code = "body_too_large"


def create_app(client: Client, tokens: Tokens | None = None) -> Starlette:
    """An ASGI app over a client, which stays the caller's to close."""
    service = Service(client)
    calls = {
        name: Call(name, PAGE, (_MAX_TOKENS,) if operation.method_name == "search" else ())
        for name, operation in OPERATIONS.items()
    }
    pages = _public_pages(service, cache(lambda: document(calls)))
    handlers: dict[str, dict[str, Handler]] = defaultdict(dict)
    for path, page in pages.items():
        handlers[path]["GET"] = partial(_show, page)
    for name, call in calls.items():
        place = PLACES[name]
        for path in {place.path, place.path.removesuffix("/")}:
            handlers[path][place.method] = partial(_operate, service, call)
    handlers["/v1/actions/{action}"]["POST"] = partial(_act, service)
    app = Starlette(
        routes=[
            Route(path, _endpoint(handlers[path]), methods=[*handlers[path]])
            for path in sorted(handlers, key=lambda path: "{" in path)
        ],
        middleware=[Middleware(Guard, tokens or Tokens(), pages)],
        exception_handlers={HTTPException: _no_such_route},
    )
    app.router.redirect_slashes = False
    return app


def _endpoint(handlers: dict[str, Handler]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        handler = handlers["GET" if request.method == "HEAD" else request.method]
        try:
            return await run_in_threadpool(handler, request, await _body(request))
        except Exception as error:
            code, message = public_error(error)
            further = {"error": message} if "action" in request.path_params else {}
            return failure(_STATUSES.get(code, 500), code, message, **further)

    return endpoint


async def _no_such_route(request: Request, error: Any) -> Response:
    code = "not_found" if error.status_code == 404 else "method_not_allowed"
    response = failure(error.status_code, code, f"{error.detail}; see /v1/capabilities")
    response.headers.update(error.headers or {})
    return response


async def _body(request: Request) -> bytes:
    too_large = BodyTooLargeError(f"the body is over the limit of {BODY_BYTES:,} bytes")
    if int(request.headers.get("content-length", 0)) > BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > BODY_BYTES:
                raise too_large
    except ClientDisconnect:
        raise InvalidInputError("the body was cut off") from None
    return bytes(body)


def _given(request: Request, body: bytes, arguments: Arguments) -> dict[str, Any]:
    """Arguments from the body and the query string. None is ignored, wherever it was put."""
    media_type = request.headers.get("content-type", "").partition(";")[0]
    if body and media_type.strip().lower() != "application/json":
        raise InvalidInputError("send the body with 'Content-Type: application/json'")
    given = parsed_json(body, "the body") if body else {}
    if not isinstance(given, dict):
        raise InvalidInputError("the body must be a JSON object")
    try:
        query = parse_qs(request.scope["query_string"].decode(), True, errors="strict")
    except UnicodeDecodeError:
        raise InvalidInputError("the query string is not UTF-8") from None
    return _merged(given, {name: arguments.from_text(name, texts) for name, texts in query.items()})


def _merged(one: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    for name in one.keys() & other.keys():
        if one[name] != other[name]:
            raise InvalidInputError(f"{name[:60]} is given twice, with different values")
    return one | other


def _operate(service: Service, call: Call, request: Request, body: bytes) -> Response:
    started = time.perf_counter()
    given = _merged(_given(request, body, call.arguments), request.path_params)
    result = call(service, binding_of(request.scope), given)
    plain, headers = to_json(result), {}
    if isinstance(result, Page) and "cursor" in call.arguments.parameters:
        plain = plain["memories"]  # a bare array, as in dual-mem
        headers = {CURSOR_HEADER: result.next_cursor} if result.next_cursor else {}
    elif isinstance(result, Page):
        plain["context"] = result.context()
    elif isinstance(result, SearchResult) and "max_tokens" in given:
        plain["context"] = result.context(given["max_tokens"])
    elif isinstance(result, WriteResult):
        plain |= dual_mem.write_fields(result)
    if isinstance(plain, dict):
        dual_mem.add_other_names(plain)
        plain = {
            "success": True,
            **plain,
            "request_id": given.get("request_id") or str(uuid.uuid4()),
            "processing_time_ms": round((time.perf_counter() - started) * 1000, 2),
        }
    return _json(plain, headers)


def _act(service: Service, request: Request, body: bytes) -> Response:
    name = request.path_params["action"]
    payload = _given(request, body, arguments_of(name))
    return _json(Actions(service, binding_of(request.scope)).run(name, payload))


def _show(page: Callable[[], Any], request: Request, body: bytes) -> Response:
    return _json(page())


def _json(value: Any, headers: dict[str, str] | None = None) -> Response:
    return Response(json_bytes(value), headers=headers, media_type="application/json")


def _public_pages(service: Service, openapi: Callable[[], Any]) -> dict[str, Callable[[], Any]]:
    started, release = time.monotonic(), version("graphmem")
    tools = [
        {
            "name": place.tool,
            "summary": OPERATIONS[name].summary,
            "effect": OPERATIONS[name].effect,
            "http": {"method": place.method, "path": place.path},
        }
        for name, place in PLACES.items()
    ]

    def about(**further: Any) -> dict[str, Any]:
        return {"sdk_version": release, "mode": service.client.settings.mode, **further}

    return {
        "/health": lambda: {
            "status": "ok",
            "message": "graphmem is serving",
            "uptime_seconds": round(time.monotonic() - started, 1),
        },
        "/ping": lambda: {
            "message": "pong",
            "server_time": datetime.now(UTC).isoformat(),
            "timestamp": int(time.time()),
        },
        "/info": lambda: about(build="graphmem", capabilities_url="/v1/capabilities"),
        "/v1/capabilities": lambda: about(tools=tools, openapi_url="/openapi.json"),
        "/openapi.json": openapi,
    }
