"""What every HTTP request must pass, on the REST server and on the MCP one."""

from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from graphmem.serve.access import UNBOUND, Binding, ForbiddenError, Tokens
from graphmem.text.hosts import is_loopback

BODY_BYTES = 8 * 1024 * 1024
_BINDING = "graphmem.binding"


def failure(status: int, code: str, message: str, **further: str) -> JSONResponse:
    body = {"success": False, "error_code": status, "error_type": code, "error_message": message}
    return JSONResponse(body | further, status)


def binding_of(scope: Scope) -> Binding:
    binding: Binding = scope.get(_BINDING, UNBOUND)
    return binding


class Guard:
    """Refuses other web origins; then asks for a token or, if there are none, for loopback."""

    def __init__(self, app: ASGIApp, tokens: Tokens, public: Collection[str] = ()) -> None:
        self._app, self._tokens, self._public = app, tokens, public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            try:
                self._admit(scope)
            except ForbiddenError as error:
                return await failure(403, error.code, str(error))(scope, receive, send)
        return await self._app(scope, receive, send)

    def _admit(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            raise ForbiddenError("requests from other web origins are refused")
        if not self._tokens:
            # A page whose name was rebound to 127.0.0.1 still sends that name as the Host.
            address, port = scope.get("server") or ("", None)
            if not is_loopback(_name_in(host)) or (port and not is_loopback(address)):
                raise ForbiddenError("without a token, this server answers only as localhost")
        elif scope["path"].removeprefix(scope.get("root_path", "")) not in self._public:
            scope[_BINDING] = self._tokens.binding_for(headers.get("authorization", ""))


def _name_in(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
