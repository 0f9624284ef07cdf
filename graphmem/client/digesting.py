"""Deriving patterns."""

from typing import Any

from graphmem.client.operations import Operations


class Digesting(Operations):
    def digest(self) -> Any:
        """Not built yet."""
        raise NotImplementedError

    def _start_digesting(self) -> None:
        pass

    def _stop_digesting(self) -> None:
        pass
