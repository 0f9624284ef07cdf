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


_SHORT_FORMS: dict[type, type] = {list: _List, dict: _Map}


def unprinted(parameters: dict[str, Any]) -> dict[str, Any]:
    return {
        name: form(value) if (form := _SHORT_FORMS.get(type(value))) else value
        for name, value in parameters.items()
    }
