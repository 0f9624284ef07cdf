"""A memory provider for Hermes Agent. This module is also its entry point."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from graphmem.integrations.hermes.provider import GraphMemProvider


def backend(**options: Any) -> "GraphMemProvider":
    """A provider. Where Hermes is installed, it derives from Hermes's `MemoryProvider`."""
    from graphmem.integrations.hermes.provider import GraphMemProvider

    # Hermes's package is called `agent`, as is many a script that must not be imported.
    if not find_spec("hermes_constants"):
        return GraphMemProvider(**options)
    bases = GraphMemProvider, import_module("agent.memory_provider").MemoryProvider
    return cast("GraphMemProvider", type("GraphMemProvider", bases, {})(**options))


def register(ctx: Any) -> None:
    ctx.register_memory_provider(backend())
