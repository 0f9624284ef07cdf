"""What an export or an import did."""

from pathlib import Path

from attrs import frozen


@frozen
class Exported:
    path: Path
    scopes: int
    memories: int


@frozen
class Imported:
    """`added` and `already_stored` count an export's memories, and any other file's turns.

    `pending` counts the added turns that are not judged yet; `error` says why, if a model failed.
    """

    format: str
    scopes: int
    added: int
    already_stored: int
    pending: int
    error: str | None = None
