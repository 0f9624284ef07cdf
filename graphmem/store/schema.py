"""Creates the constraints and indexes, and checks that a store is one that we can open."""

from typing import Any

from graphmem.errors import EmbedderMismatchError, StoreError, StoreFormatError
from graphmem.store.database import Database
from graphmem.store.statements import names_in

FORMAT_VERSION = 1


def open_store(database: Database, embedder: str) -> dict[str, Any]:
    """The Store node's properties. It is written last, so its presence means a whole schema."""
    rows = database.read("read/store") or _create(database, embedder)
    store: dict[str, Any] = rows[0]["store"]
    if store["format_version"] > FORMAT_VERSION:
        raise StoreFormatError(
            f"this store has format {store['format_version']}, and this graphmem reads up to "
            f"{FORMAT_VERSION}: upgrade graphmem"
        )
    return store


def require_embedder(store: dict[str, Any], embedder: str) -> None:
    if store.get("reembed_after") is not None:
        raise EmbedderMismatchError(
            f"re-embedding with {store['embedder']!r} is not finished: run `graphmem reembed`"
        )
    if store["embedder"] != embedder:
        raise EmbedderMismatchError(
            f"this store was embedded with {store['embedder']!r}, not {embedder!r}. Open it with "
            "that embedder, or run `graphmem reembed` with the new one"
        )


def _create(database: Database, embedder: str) -> list[Any]:
    for name in names_in("schema"):
        if "vectors" not in name:
            _apply(database, name)
    filtered = _apply(database, "schema/vectors_filtered", optional=True)
    if not filtered:
        _apply(database, "schema/vectors_global")
    database.write("write/await_indexes")
    return database.write(
        "write/store", format_version=FORMAT_VERSION, embedder=embedder, filtered_index=filtered
    )


def _apply(database: Database, name: str, *, optional: bool = False) -> bool:
    """False if the statement is optional, and too new for this server."""
    try:
        database.write(name)
    except StoreError as error:
        code = getattr(error.__cause__, "code", None) or ""
        if optional and code.startswith("Neo.ClientError.Statement."):
            return False
        if not code.endswith("AlreadyExists"):  # another process is creating the schema too
            raise
    return True
