"""The driver formats every parameter for its debug log, even when that is off.

For vectors this takes longer than sending them, so lists and maps are given a short form.
"""

from typing import Any


class _List(list[Any]):
    def __repr__(self) -> str:
        return "[...]"


class _Map(dict[str, Any]):
    def __repr__(self) -> str:
        return "{...}"


def unprinted(parameters: dict[str, Any]) -> dict[str, Any]:
    kinds: dict[type, type] = {list: _List, dict: _Map}
    return {
        name: kinds[type(value)](value) if type(value) in kinds else value
        for name, value in parameters.items()
    }
