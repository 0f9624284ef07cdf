"""Adapters for agent hosts. Each is imported only when it is asked for."""

from importlib import import_module
from typing import Any

from graphmem.errors import InvalidInputError

__all__ = ["BACKENDS", "get_backend"]

# Each is a module here, with a `backend(**options)`.
BACKENDS = ("mcp", "hermes", "openclaw", "agentica", "claude_code", "downcity")


def get_backend(name: str, **options: Any) -> Any:
    """Build the adapter for a host. Each host's page in docs/ lists its options."""
    if name not in BACKENDS:
        raise InvalidInputError(f"there is no backend {name!r}; choose from {', '.join(BACKENDS)}")
    return import_module(f"graphmem.integrations.{name}").backend(**options)
