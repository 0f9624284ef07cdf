"""The records of an export. This is a released format: see docs/import-export.md.

A field may be added, with a default and a new VERSION. None may be renamed or removed.
"""

import base64
import json
import math
import re
from datetime import UTC, datetime
from typing import Any, Literal, NewType

import cattrs
import numpy as np
from attrs import Factory, field, frozen, validators
from cattrs.v import format_exception

from graphmem.errors import InvalidInputError
from graphmem.inputs import Scope, checked_metadata, checked_name, checked_text, optional_name
from graphmem.model import Action, Layer, Relation
from graphmem.ports import Vectors
from graphmem.store.nodes import POSITION_BITS

FORMAT, VERSION = "graphmem", 1
POSITIONS = 1 << POSITION_BITS
EdgeType = Literal[
    "SUPERSEDES", "DERIVED_FROM", "FOLLOWS", "SUPPLEMENTS", "EXCEPTION_TO", "CONFLICTS_WITH"
]
LinkType = Literal["CREATED", "RETIRED", "CONFIRMED", "CONCERNED", "PROMPTED_BY"]
Id = NewType("Id", str)
SortKey = NewType("SortKey", str)
Vector = NewType("Vector", str)
PlainJson = NewType("PlainJson", dict[str, Any])


@frozen(kw_only=True)
class Header:
    format: Literal["graphmem"]
    version: int
    exported_at: datetime
    embedder: str
    timezone: str


@frozen
class NotedPattern:
    """It outlives the pattern, which is how digest knows not to derive an erased one again."""

    memory_id: Id
    kind: str
    turns: int
    evidence: list[Id]
    dismissed: bool = False


@frozen(kw_only=True)
class ScopeRecord:
    app_id: str
    user_id: str
    agent_id: str
    arrivals: int
    patterns: list[NotedPattern] = Factory(list)

    def __attrs_post_init__(self) -> None:
        checked_name(self.app_id, "app_id")
        checked_name(self.user_id, "user_id")
        optional_name(self.agent_id, "agent_id")

    @property
    def scope(self) -> Scope:
        return Scope(self.app_id, self.user_id, self.agent_id)


@frozen
class Entity:
    name: str
    is_subject: bool = False


@frozen(kw_only=True)
class MemoryRecord:
    memory_id: Id
    layer: Layer
    kind: str
    status: Literal["current", "superseded", "archived", "unjudged"]
    content: str
    statement: str | None = None
    role: Literal["user", "assistant", "tool"]
    speaker: str | None = None
    session_id: str = ""
    metadata: PlainJson | None = None
    memory_at: datetime
    valid_from: datetime
    valid_until: datetime | None = None
    ends_at: datetime | None = None
    event_from: datetime | None = None
    event_until: datetime | None = None
    sort_key: SortKey
    entities: list[Entity] = Factory(list)
    # Only a turn has these.
    message_id: str | None = None
    position: int | None = field(
        default=None, validator=validators.optional(validators.lt(POSITIONS))
    )
    arrival: int | None = None
    pending: bool = False
    blanked: bool = False

    vector: Vector | None = None

    def __attrs_post_init__(self) -> None:
        is_turn = self.layer == Layer.RAW
        if any((place is None) == is_turn for place in (self.position, self.arrival)):
            raise ValueError("a turn has a position and an arrival, and no other memory does")
        if (self.pending and not is_turn) or (self.status == "unjudged" and not self.pending):
            raise ValueError("only a turn can be pending, and an unjudged one must be")
        if (self.event_from is None) != (self.event_until is None):
            raise ValueError("event_from and event_until go together")
        if not (is_turn or self.content.strip()):
            raise ValueError("content is blank")


@frozen(kw_only=True)
class Edge:
    type: EdgeType
    start: Id
    end: Id
    relation: str | None = None
    span: tuple[int, int] | None = None
    supports: bool | None = None


@frozen(kw_only=True)
class Verdict:
    verdict_id: Id
    action: Action
    relation: Relation | None = None
    judge: str
    probability: float
    at: datetime
    position: int
    links: list[tuple[LinkType, Id]]
    span: tuple[int, int] | None = None
    undone: bool = False
    was_said_at: datetime | None = None
    was_valid_from: datetime | None = None


@frozen
class ErasedTurn:
    memory_id: Id
    length: int


@frozen
class End:
    records: int


Content = MemoryRecord | Edge | Verdict | ErasedTurn
Record = Header | ScopeRecord | Content | End
_KINDS: dict[str, type[Record]] = {
    "header": Header,
    "scope": ScopeRecord,
    "memory": MemoryRecord,
    "edge": Edge,
    "verdict": Verdict,
    "erased": ErasedTurn,
    "end": End,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}


def record_of(name: object, fields: dict[str, Any]) -> Record:
    """A field that is null counts as left out, and one that the format lacks is refused."""
    if not isinstance(name, str) or name not in _KINDS:
        raise InvalidInputError(f'"record" must be one of {", ".join(_KINDS)}, not {name!r}')
    try:
        given = {key: value for key, value in fields.items() if value is not None}
        record: Record = _converter.structure(given, _KINDS[name])
    except cattrs.BaseValidationError as error:
        fault = cattrs.transform_error(error, name, _described)[0]
        raise InvalidInputError(": ".join(reversed(fault.rsplit(" @ ", 1)))) from None
    return record


def line_of(record: Record) -> bytes:
    fields = {"record": _NAMES[type(record)], **_converter.unstructure(record)}
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def packed(numbers: list[float]) -> str:
    return base64.b64encode(np.asarray(numbers, "<f4").tobytes()).decode()


def unpacked(vector: str) -> Vectors:
    return np.frombuffer(base64.b64decode(vector, validate=True), "<f4")


def _described(error: BaseException, kind: type | None) -> str:
    if isinstance(error, ValueError):
        return str(error)[:200]
    if isinstance(error, cattrs.ForbiddenExtraKeysError | KeyError | TypeError):
        return format_exception(error, kind)
    return "not a value that the format allows"


# cattrs would make text of a number and a number of text, so each plain type has a strict hook.
_converter = cattrs.Converter(forbid_extra_keys=True, omit_if_default=True)
_converter.register_unstructure_hook(datetime, datetime.isoformat)


def _text(value: object, _: object = None) -> str:
    return checked_text(value, "the value", 1 << 30, blank=True)


def _matching(pattern: str, what: str) -> Any:
    matches = re.compile(pattern, re.ASCII).fullmatch

    def hook(value: object, _: object) -> str:
        if not matches(text := _text(value)):
            raise ValueError(f"{text[:60]!r} is not {what}")
        return text

    return hook


def _count(value: object, _: object) -> int:
    if type(value) is not int or not 0 <= value < 1 << 53:
        raise ValueError(f"{value!r} is not a whole number, 0 or more")
    return value


def _number(value: Any, _: object) -> float:
    if type(value) not in (int, float) or not math.isfinite(value):
        raise ValueError(f"{value!r} is not a number")
    return float(value)


def _flag(value: object, _: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"{value!r} is not true or false")
    return value


def _time(value: object, _: object) -> datetime:
    moment = datetime.fromisoformat(_text(value))
    if not moment.tzinfo:
        raise ValueError(f"{value!r} has no time zone")
    return moment.astimezone(UTC)


def _vector(value: object, _: object) -> str:
    numbers = unpacked(text := _text(value))
    if not (np.isfinite(numbers).all() and numbers.any()):
        raise ValueError("the vector is zero, or not finite")
    return text


_HOOKS: dict[Any, Any] = {
    str: _text,
    int: _count,
    float: _number,
    bool: _flag,
    datetime: _time,
    Id: _matching(r"[\w-]{1,128}", "an id"),
    SortKey: _matching(r"\d{8}T\d{12}[ -~]{0,200}", "a sort key"),
    Vector: _vector,
    Layer: lambda value, _: Layer(value),
    PlainJson: lambda value, _: checked_metadata(value),
}
for _kind, _hook in _HOOKS.items():
    _converter.register_structure_hook(_kind, _hook)
