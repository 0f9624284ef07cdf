"""A fact as the write path sees it: fixed words, and a standing that a plan may change."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from attrs import Factory, define

from graphmem.model import Layer, Span
from graphmem.ports import Vectors
from graphmem.store.database import Run
from graphmem.text.periods import Period


@define(kw_only=True, eq=False)
class Version:
    memory_id: str
    content: str
    statement: str  # the content without speaker or pinned dates: what the judge reads
    kind: str
    layer: str = Layer.FACT
    speaker: str | None = None
    session_id: str = ""
    metadata: str | None = None
    entities: tuple[str, ...] = ()
    event: Period | None = None
    ends_at: datetime | None = None  # an end of its own, whatever supersedes it

    memory_at: datetime
    sort_key: str
    valid_from: datetime
    valid_until: datetime | None = None
    archived: bool = False
    successor: str | None = None
    relation: str | None = None  # how the successor supersedes it
    predecessors: set[str] = Factory(set)
    conflicts: set[str] = Factory(set)
    said_again: list[datetime] = Factory(list)  # of its later sources, those that may matter

    # Only a version that is not stored yet has these.
    vector: Vectors | None = None
    citation: tuple[str, Span] | None = None
    quotes: list[tuple[str, Span]] = Factory(list)  # further turns that its words come from

    @property
    def is_latest(self) -> bool:
        return not (self.archived or self.successor)

    @property
    def status(self) -> str:
        return "archived" if self.archived else "superseded" if self.successor else "current"

    @property
    def stated_start(self) -> datetime | None:
        """When it became true, if its words date that before it was said."""
        return self.valid_from if self.valid_from < self.memory_at else None

    def is_open_at(self, time: datetime) -> bool:
        return not self.archived and (self.valid_until is None or self.valid_until > time)


def load_versions(run: Run, ids: Iterable[str], said_after: datetime) -> dict[str, Version]:
    wanted = list(ids)
    rows = run("read/versions", ids=wanted, said_after=said_after) if wanted else []
    return {row["version"]["memory_id"]: _version(row["version"]) for row in rows}


def _version(row: Mapping[str, Any]) -> Version:
    times: dict[str, Any] = {
        name: text and datetime.fromisoformat(text) for name, text in row["times"].items()
    }
    start, end = times.pop("event_from"), times.pop("event_until")
    return Version(
        **row["plain"],
        **times,
        memory_id=row["memory_id"],
        event=start and Period(start, end),
        entities=tuple(row["entities"]),
        predecessors=set(row["predecessors"]),
        conflicts=set(row["conflicts"]),
        said_again=[datetime.fromisoformat(text) for text in row["said_again"]],
    )
