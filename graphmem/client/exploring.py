"""Views of a scope."""

from typing import Any

from graphmem.client.operations import Operations


class Exploring(Operations):
    def diff(self) -> Any:
        """Not built yet."""
        raise NotImplementedError

    def to_networkx(self) -> Any:
        """Not built yet."""
        raise NotImplementedError

    def explore(self) -> Any:
        """Not built yet."""
        raise NotImplementedError
