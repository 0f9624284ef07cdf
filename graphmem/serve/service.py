"""Runs operations for a remote caller: within its binding, and saying nothing of this machine."""

import logging
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import evolve

from graphmem import limits
from graphmem.client.awaited import MemoryClient
from graphmem.client.sync import SyncMemoryClient
from graphmem.errors import (
    ConflictError,
    GraphMemError,
    InvalidInputError,
    NotFoundError,
    StoreUnavailableError,
)
from graphmem.inputs import checked_count
from graphmem.model import ScopeSummary, StoreStatus, WriteResult
from graphmem.serve.access import SCOPE_NAMES, Binding, ForbiddenError
from graphmem.serve.operations import OPERATIONS, Operation
from graphmem.store.scopes import scope_sizes

logger = logging.getLogger("graphmem")
Client = SyncMemoryClient | MemoryClient
CALLERS_ERRORS = (InvalidInputError, NotFoundError, ConflictError, ForbiddenError)
_IDS = ("memory_id", "verdict_id")
_MODEL_FAILED = "a model failed, and the server's log says why"
_TURNS_PENDING = f"{_MODEL_FAILED}; distill resumes the pending turns"
PARAMETERS = {
    name: {parameter.name: parameter for parameter in operation.parameters}
    for name, operation in OPERATIONS.items()
}


def public_error(error: Exception) -> tuple[str, str]:
    """A code and a message. A fault of the server's may name its files, so that goes to the log."""
    if isinstance(error, CALLERS_ERRORS):
        return error.code, str(error)
    ours = isinstance(error, GraphMemError)
    logger.error("a request failed: %s", error, exc_info=None if ours else error)
    what = "cannot reach its store" if isinstance(error, StoreUnavailableError) else "failed"
    code = error.code if isinstance(error, GraphMemError) else "internal_error"
    return code, f"the server {what} ({code}); its log says why"


class Service:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._lock = threading.Lock()
        self._unreported: list[str] = []

    @property
    def client(self) -> SyncMemoryClient:
        """A `MemoryClient` connects here, on first use."""
        return self._client.sync if isinstance(self._client, MemoryClient) else self._client

    def warm(self) -> None:
        """Loads what a search needs, so that the first one does not wait."""
        try:
            self.client.search("warm", "graphmem-warm-up")
            self.client.engine.space.embed(["warm"])
        except GraphMemError as error:
            logger.warning("searches will fail until this is put right: %s", error)

    def call(self, name: str, binding: Binding, /, **arguments: Any) -> Any:
        operation = OPERATIONS[name]
        if binding.read_only and operation.effect != "read":
            raise ForbiddenError(f"this access is read-only, so it cannot {name}")
        arguments = binding.applied(arguments, PARAMETERS[name])
        if name == "status":
            return self._status(binding)
        if name == "flush":
            return self._flush(binding)
        if name == "list_scopes" and binding.pins.keys() - {"app_id"}:
            return self._list_scopes(binding, arguments)
        self._require_reach(operation, binding, arguments)
        result = operation(self.client, arguments)
        if getattr(result, "error", None):
            logger.warning("%s did not finish: %s", name, result.error)
            is_write = isinstance(result, WriteResult)
            return evolve(result, error=_TURNS_PENDING if is_write else _MODEL_FAILED)
        return result

    def _require_reach(
        self, operation: Operation, binding: Binding, arguments: Mapping[str, Any]
    ) -> None:
        ids = {name: arguments[name] for name in _IDS if name in arguments}
        for name, key in ids.items() if binding.pins else ():
            if not binding.covers(self.client.engine.scope_of(None, **{name: key})):
                # The words for an unknown id, so that nobody learns that this one exists.
                raise NotFoundError(f"no {name.removesuffix('_id')} has the id {key!r}")
        for name in () if ids else binding.pins:
            if not arguments.keys() & {name, f"{name}s"}:
                raise ForbiddenError(f"{operation.name} cannot be limited to one {name}")

    def _scopes(self, binding: Binding) -> list[Any]:
        return scope_sizes(self.client.engine.database, **binding.pins)

    def _list_scopes(self, binding: Binding, arguments: Mapping[str, Any]) -> list[ScopeSummary]:
        default = PARAMETERS["list_scopes"]["limit"].default
        limit = checked_count(arguments.get("limit", default), "limit", 10_000_000)
        asked = Binding(app_id=arguments.get("app_id"))
        rows = self._scopes(binding.narrowed(asked))[:limit]
        return [ScopeSummary(**row.data(*SCOPE_NAMES, "memory_count")) for row in rows]

    def _status(self, binding: Binding) -> StoreStatus:
        if binding.pins:
            rows = self._scopes(binding)
            counts = (sum(row[name] for row in rows) for name in ("memory_count", "pending"))
            status = self.client.engine.status(len(rows), *counts)
        else:
            status = self.client.status()
        embedder = Path(status.embedder)
        return evolve(
            status, uri=None, embedder=embedder.name if embedder.is_absolute() else status.embedder
        )

    def _flush(self, binding: Binding) -> WriteResult:
        """The client reports each failure once, so those of other callers are kept for them."""
        left_over = self.client.flush().pending
        with self._lock:
            self._unreported += left_over
            turns = self.client.engine.memories(self._unreported[-limits.PAGE_MEMORIES :])
            turns = [turn for turn in turns if turn.status == "unjudged"]
            self._unreported = [turn.memory_id for turn in turns if not binding.covers(turn)]
        pending = [turn.memory_id for turn in turns if binding.covers(turn)]
        return WriteResult(pending=pending, error=_TURNS_PENDING if pending else None)
