"""graphmem's MemoryProvider. Hermes knows a memory plugin by that word in this file."""

from graphmem.integrations.hermes import register

__all__ = ["register"]
