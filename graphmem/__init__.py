"""Long-term memory for AI agents, on Neo4j."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphmem.errors import (
    AuthenticationError,
    ConflictError,
    EmbedderMismatchError,
    GraphMemError,
    InvalidInputError,
    LimitError,
    NotFoundError,
    ProviderError,
    SettingsError,
    StoreError,
    StoreFormatError,
    StoreUnavailableError,
)

if TYPE_CHECKING:
    from graphmem.client.awaited import MemoryClient
    from graphmem.client.sync import SyncMemoryClient
    from graphmem.model import Hit, Memory, WriteResult
    from graphmem.results import SearchResult
    from graphmem.settings import Settings

__all__ = [
    "AuthenticationError",
    "ConflictError",
    "EmbedderMismatchError",
    "GraphMemError",
    "Hit",
    "InvalidInputError",
    "LimitError",
    "Memory",
    "MemoryClient",
    "NotFoundError",
    "ProviderError",
    "SearchResult",
    "Settings",
    "SettingsError",
    "StoreError",
    "StoreFormatError",
    "StoreUnavailableError",
    "SyncMemoryClient",
    "WriteResult",
]
# Imported on first use, so that a hook or a watchdog that needs no client starts at once.
_HOMES = {
    "MemoryClient": "client.awaited",
    "SyncMemoryClient": "client.sync",
    "Settings": "settings",
}
_HOMES |= {"Hit": "model", "Memory": "model", "WriteResult": "model", "SearchResult": "results"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'graphmem' has no attribute {name!r}")
    return getattr(import_module(f"graphmem.{_HOMES[name]}"), name)
