"""One route of an OpenAI-compatible server, through our own client or the caller's."""

from operator import attrgetter
from typing import Any

from graphmem.providers.remote.endpoint import PLACEHOLDER_KEY, Endpoint
from graphmem.providers.remote.line import BadRequestError, Close, Line, Send

OPENAI_URL = "https://api.openai.com/v1"


class Route:
    """`source` is an Endpoint or an openai client; `method` is such as "embeddings.create"."""

    def __init__(self, name: str, source: Any, method: str, timeout: float) -> None:
        self._source, self._method, self._timeout = source, attrgetter(method), timeout
        self._refused: set[str] = set()
        key = source.key if isinstance(source, Endpoint) else getattr(source, "api_key", None)
        self.line = Line(name, self._connect, timeout, key if isinstance(key, str) else None)

    async def post(self, required: dict[str, Any], optional: dict[str, Any]) -> Any:
        """An optional parameter that the server refuses by name is left out from then on."""
        while True:
            wished = {name: value for name, value in optional.items() if name not in self._refused}
            try:
                return await self.line.call(**required, **wished, timeout=self._timeout)
            except BadRequestError as error:
                if not (named := {name for name in wished if name in str(error)}):
                    raise
                self._refused |= named

    def _connect(self) -> tuple[Send, Close | None]:
        if not isinstance(self._source, Endpoint):
            return self._method(self._source), None
        import openai

        client = openai.AsyncOpenAI(
            base_url=self._source.url,
            api_key=PLACEHOLDER_KEY,
            http_client=self._source.http_client(openai.DefaultAsyncHttpxClient),
        )
        return self._method(client), client.close
