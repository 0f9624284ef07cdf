"""Keeps memories out of the driver's debug log.

The driver formats every parameter for it, even when it is off. For vectors that takes longer than
sending them.
"""

from typing import Any


class _List(list[Any]):
    def __repr__(self) -> str:
        return "[...]"


class _Map(dict[str, Any]):
    def __repr__(self) -> str:
        return "{...}"


def unprinted(parameters: dict[str, Any]) -> dict[str, Any]:
    kinds = {list: _List, dict: _Map}
    return {
        name: kinds[type(value)](value) if type(value) in kinds else value
        for name, value in parameters.items()
    }
