"""Loads the statements in cypher/."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# Inside the package in a wheel; beside it in a checkout.
FOLDER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"


@cache
def statement(name: str) -> str:
    return (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")


def names_in(group: str) -> list[str]:
    return sorted(f"{group}/{path.stem}" for path in (FOLDER / group).glob("*.cypher"))
