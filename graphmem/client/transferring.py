"""Export and import."""

from typing import Any

from graphmem.client.operations import Operations


class Transferring(Operations):
    def export(self) -> Any:
        """Not built yet."""
        raise NotImplementedError

    def import_file(self) -> Any:
        """Not built yet."""
        raise NotImplementedError
