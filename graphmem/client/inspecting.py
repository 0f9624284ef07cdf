"""Cypher and the graph's invariants."""

from typing import Any

from graphmem.client.operations import Operations


class Inspecting(Operations):
    def cypher(self) -> Any:
        """Not built yet."""
        raise NotImplementedError

    def check(self) -> Any:
        """Not built yet."""
        raise NotImplementedError
