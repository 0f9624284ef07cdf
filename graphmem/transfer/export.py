"""Writes scopes to a file, a page at a time."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, get_args

from attrs import asdict
from tqdm import tqdm

from graphmem.errors import InvalidInputError, StoreError
from graphmem.inputs import Scope
from graphmem.store.database import LONGEST_HOLD_SECONDS, Database, Run
from graphmem.store.schema import open_store, require_embedder
from graphmem.transfer import records
from graphmem.transfer.files import replacing
from graphmem.transfer.records import End, Header, Record, ScopeRecord, line_of, record_of
from graphmem.transfer.reports import Exported

PAGE = 500


def export(
    database: Database, scopes: Sequence[Scope], path: Path, embedder: str, timezone: str
) -> Exported:
    header = Header(
        format="graphmem",
        version=records.VERSION,
        exported_at=datetime.now(UTC),
        embedder=embedder,
        timezone=timezone,
    )
    lines, found, memories = 1, 0, 0

    def write_scope(scope: Scope, start: int, run: Run) -> tuple[int, int]:
        file.seek(start)  # the driver may run a transaction again
        file.truncate()
        [state] = run("transfer/hold", scope=scope.key)
        require_embedder(state["store"], embedder)
        if state["version"] is None:  # erased since it was listed
            return 0, 0
        written = held = 0
        for record in _records(run, scope, state):
            file.write(line_of(record))
            written += 1
            if isinstance(record, records.MemoryRecord):
                held += 1
                bar.update()
        if held != state["memories"]:
            raise StoreError(
                f"{scope} has {state['memories']} memories, and its index leads to {held}: "
                "run `graphmem check`"
            )
        return written, held

    progress = tqdm(desc="Exporting", unit=" memories", delay=1)
    with replacing(path) as file, progress as bar:
        file.write(line_of(header))
        for scope in scopes:
            written, held = database.writing(
                partial(write_scope, scope, file.tell()), seconds=LONGEST_HOLD_SECONDS
            )
            lines, found, memories = lines + written, found + bool(written), memories + held
        # Re-embedding takes no scope's lock, and would have mixed two models' vectors.
        require_embedder(open_store(database, embedder), embedder)
        file.write(line_of(End(lines)))
    return Exported(path, found, memories)


def _records(run: Run, scope: Scope, state: Any) -> Iterator[Record]:
    """Each goes through the import's checks, so that no backup turns out unreadable later."""
    patterns = [records.NotedPattern(*json.loads(entry)) for entry in state["ledger"] or []]
    yield ScopeRecord(**asdict(scope), arrivals=state["arrivals"], patterns=patterns)
    yield from (record_of("erased", dict(row)) for row in run("transfer/erased", scope=scope.key))
    page = partial(
        run,
        "transfer/page",
        scope=scope.key,
        owner=scope.owner,
        count=PAGE,
        positions=records.POSITIONS,
        edge_types=get_args(records.EdgeType),
        link_types=get_args(records.LinkType),
    )
    rows = page(after=["", ""])
    while rows:
        for (_, memory_id), memory, vector, edges, verdicts in rows:
            memory["metadata"] = memory["metadata"] and json.loads(memory["metadata"])
            memory["vector"] = vector and records.packed(vector)
            try:
                yield record_of("memory", memory)
                yield from (record_of("edge", edge) for edge in edges)
                yield from (record_of("verdict", verdict) for verdict in verdicts)
            except InvalidInputError as error:
                raise StoreError(f"memory {memory_id} cannot be exported: {error}") from None
        rows = page(after=rows[-1]["place"]) if len(rows) == PAGE else []
