"""The client, awaited. Each operation runs the synchronous one in a thread."""

import asyncio
import functools
import threading
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from graphmem.client.sync import SyncMemoryClient
from graphmem.errors import StoreUnavailableError
from graphmem.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")


def _awaited(
    operation: Callable[Concatenate[SyncMemoryClient, P], T],
) -> Callable[Concatenate["MemoryClient", P], Coroutine[Any, Any, T]]:
    @functools.wraps(operation)
    async def method(self: "MemoryClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.to_thread(lambda: operation(self.sync, *args, **kwargs))

    return method


class MemoryClient:
    """Takes the arguments of `SyncMemoryClient`. It connects on first use, off the event loop."""

    def __init__(self, settings: Settings | None = None, **arguments: Any) -> None:
        self._open = functools.partial(SyncMemoryClient, settings, **arguments)
        self._client: SyncMemoryClient | None = None
        self._closed = False
        self._lock = threading.Lock()

    @property
    def sync(self) -> SyncMemoryClient:
        """The synchronous client underneath. The first use blocks while it connects."""
        with self._lock:
            if self._closed:
                raise StoreUnavailableError("this client is closed")
            self._client = self._client or self._open()
            return self._client

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(lambda: self.sync)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Finish background writes, and let go of the server."""

        def close() -> None:
            with self._lock:
                self._closed = True
                if self._client:
                    self._client.close()

        await asyncio.to_thread(close)

    add = _awaited(SyncMemoryClient.add)
    add_raw = _awaited(SyncMemoryClient.add_raw)
    distill = _awaited(SyncMemoryClient.distill)
    flush = _awaited(SyncMemoryClient.flush)
    search = _awaited(SyncMemoryClient.search)
    profile = _awaited(SyncMemoryClient.profile)
    get = _awaited(SyncMemoryClient.get)
    history = _awaited(SyncMemoryClient.history)
    list = _awaited(SyncMemoryClient.list)
    update = _awaited(SyncMemoryClient.update)
    delete = _awaited(SyncMemoryClient.delete)
    undo = _awaited(SyncMemoryClient.undo)
    explain = _awaited(SyncMemoryClient.explain)
    erase = _awaited(SyncMemoryClient.erase)
    delete_bulk = _awaited(SyncMemoryClient.delete_bulk)
    list_scopes = _awaited(SyncMemoryClient.list_scopes)
    status = _awaited(SyncMemoryClient.status)
    digest = _awaited(SyncMemoryClient.digest)
    export = _awaited(SyncMemoryClient.export)
    import_file = _awaited(SyncMemoryClient.import_file)
    cypher = _awaited(SyncMemoryClient.cypher)
    check = _awaited(SyncMemoryClient.check)
    diff = _awaited(SyncMemoryClient.diff)
    to_networkx = _awaited(SyncMemoryClient.to_networkx)
    explore = _awaited(SyncMemoryClient.explore)
