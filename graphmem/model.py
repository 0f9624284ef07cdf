"""The values that operations return."""

from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from importlib import import_module
from typing import Any, Literal

from attrs import Factory, field, frozen

Status = Literal["current", "ended", "superseded", "archived", "unjudged"]
Action = Literal["ADD", "SKIP", "DELETE"]
Relation = Literal["SUPPLEMENT", "OVERRIDE", "MERGE", "NEGATE", "TEMPORAL", "CONFLICT"]
Span = tuple[int, int]
Time = datetime | str | float
Metadata = Mapping[str, Any]


class Layer(StrEnum):
    RAW = "L0_RAW"
    FACT = "L1_FACT"
    PROFILE = "L2_PROFILE"
    DERIVED = "L3_DERIVED"


def status_at(stored: Status, kind: str, valid_until: datetime | None, at: datetime) -> Status:
    """An intention whose day has passed is overdue, which is not to say that it is over."""
    over = valid_until and valid_until <= at and kind != "intention"
    return "ended" if stored == "current" and over else stored


class Displayed:
    """Shows itself as HTML in a notebook."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return str(import_module("graphmem.explore.html").render(self))


@frozen(kw_only=True)
class Memory(Displayed):
    """One immutable version of something said, or known."""

    memory_id: str
    content: str
    layer: str
    kind: str
    status: Status
    is_latest: bool = field(repr=False)
    memory_at: datetime = field(repr=False)
    valid_from: datetime = field(repr=False)
    valid_until: datetime | None = field(repr=False)
    event_from: datetime | None = field(repr=False)
    event_until: datetime | None = field(repr=False)
    app_id: str = field(repr=False)
    user_id: str = field(repr=False)
    agent_id: str = field(repr=False)
    session_id: str = field(repr=False)
    message_id: str | None = field(repr=False)
    role: str = field(repr=False)
    speaker: str | None = field(repr=False)
    metadata: dict[str, Any] = field(repr=False, hash=False)
    # These lead back to the memory itself, so they stay out of repr and ==.
    conflicts: list["Memory"] = field(factory=list, repr=False, eq=False)
    evolution_chain: list["Memory"] = field(factory=list, repr=False, eq=False)
    sources: list["Memory"] = field(factory=list, repr=False, eq=False)


@frozen(kw_only=True)
class Hit(Memory):
    """A memory that a search found, with how well and by which signals."""

    score: float
    signals: list[str] = field(hash=False)


@frozen
class Decision(Displayed):
    """One verdict: what it did, to which memories, and who decided."""

    verdict_id: str
    action: Action
    relation: Relation | None
    targets: list[str]
    memory_id: str | None
    judge: str
    probability: float
    undone: bool = False


@frozen
class WriteResult(Displayed):
    """`pending` lists turns that are stored but not yet judged; `error` says why, if one failed."""

    source_ids: list[str] = Factory(list)
    memories: list[Memory] = Factory(list)
    decisions: list[Decision] = Factory(list)
    pending: list[str] = Factory(list)
    error: str | None = None


@frozen
class Explanation(Displayed):
    """`evidence` holds the facts behind a derived memory; `verdicts` run oldest first."""

    memory: Memory
    sources: list[Memory]
    evidence: list[Memory]
    verdicts: list[Decision]


@frozen
class Erased:
    deleted: int


@frozen
class ScopeSummary:
    app_id: str
    user_id: str
    agent_id: str
    memory_count: int


@frozen
class StoreStatus:
    version: str
    mode: str
    uri: str | None
    server: str
    format_version: int
    embedder: str
    extractor: str
    judge: str
    scopes: int
    memories: int
    pending: int
