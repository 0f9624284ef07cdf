"""Reads an export, a line at a time, and refuses one that is not whole and sound."""

from collections.abc import Iterator
from typing import IO

from attrs import Factory, define
from networkx.utils import UnionFind

from graphmem.errors import InvalidInputError, StoreFormatError
from graphmem.inputs import Scope
from graphmem.model import Layer
from graphmem.transfer.document import BadRecordError, Node, values_in
from graphmem.transfer.records import (
    FORMAT,
    VERSION,
    Content,
    Edge,
    End,
    Header,
    MemoryRecord,
    Record,
    ScopeRecord,
    Verdict,
    record_of,
)

_MOST_HEADER_BYTES = 65_536


def is_export(file: IO[bytes]) -> bool:
    """An export that has lost its header counts too, so that it is refused for that."""
    file.seek(0)
    start = file.read(_MOST_HEADER_BYTES)
    try:
        first = next(values_in("", start.lstrip().partition(b"\n")[0]), None)
    except BadRecordError:
        return False
    return first is not None and first.has("record") and not first.has("role", "messages", "memory")


def read_export(name: str, file: IO[bytes]) -> Iterator[Header | ScopeRecord | Content]:
    """The header, then each scope followed by its records."""
    file.seek(0)
    rules, number = _Rules(), 0
    for number, line in enumerate(file, 1):
        for node in values_in(name, line, number):
            with node.blamed():
                record = _record(node)
                rules.check(record)
            if not isinstance(record, End):
                yield record
    if not rules.ended:
        raise BadRecordError(
            f"{name}, line {number}: the export is cut short: it has no end record"
        )


def _record(node: Node) -> Record:
    fields = dict(node.fields())
    kind, version = fields.pop("record", None), fields.get("version")
    if kind == "header" and isinstance(version, int) and version > VERSION:
        raise StoreFormatError(
            f"{node.source.name} has {FORMAT} export format {version}, and this graphmem reads up "
            f"to {VERSION}: upgrade graphmem"
        )
    return record_of(kind, fields)


@define
class _Rules:
    """What no record shows alone. A record may refer only to earlier ones of its own scope."""

    records: int = 0
    ended: bool = False
    scopes: set[Scope] = Factory(set)
    ids: set[str] = Factory(set)
    # Of the scope that is being read:
    arrivals: int = 0
    turns: set[str] = Factory(set)
    distilled: dict[str, bool] = Factory(dict)  # whether each is current
    chains: "UnionFind[str]" = Factory(UnionFind)
    linked: set[str] = Factory(set)

    def check(self, record: Record) -> None:
        _require(not self.ended, "there is more after the end record")
        _require(
            isinstance(record, Header) == (self.records == 0),
            "an export has one header, on its first line",
        )
        _require(bool(self.scopes) or not isinstance(record, Content), "no scope comes before it")
        match record:
            case ScopeRecord():
                _require(record.scope not in self.scopes, "this scope is in the file twice")
                self.scopes.add(record.scope)
                self.arrivals, self.chains = record.arrivals, UnionFind()
                self.turns, self.distilled, self.linked = set(), {}, set()
            case MemoryRecord() if record.layer == Layer.RAW:
                self._claim(record.memory_id)
                _require((record.arrival or 0) <= self.arrivals, "arrival is past its scope's")
                self.turns.add(record.memory_id)
            case MemoryRecord():
                self._claim(record.memory_id)
                self.distilled[record.memory_id] = record.status == "current"
            case Edge():
                self._check_edge(record)
            case Verdict():
                self._claim(record.verdict_id)
                _require(bool(record.links), "a verdict must be linked to a memory")
                self._known(*(target for _, target in record.links))
            case End():
                _require(
                    record.records == self.records,
                    f"the export had {record.records} records, and this file has {self.records}",
                )
                self.ended = True
        self.records += 1

    def _claim(self, key: str) -> None:
        _require(key not in self.ids, f"the id {key} is in the file twice")
        self.ids.add(key)

    def _known(self, *keys: str) -> None:
        for key in keys:
            known = key in self.turns or key in self.distilled
            _require(known, f"{key} is not an earlier memory of this scope")

    def _check_edge(self, edge: Edge) -> None:
        self._known(edge.start, edge.end)
        from_turn, to_turn = edge.start in self.turns, edge.end in self.turns
        joins_turns = edge.type == "FOLLOWS"
        _require(
            edge.start != edge.end
            and from_turn == joins_turns
            and (to_turn == joins_turns or edge.type == "DERIVED_FROM"),
            f"{edge.type} cannot join these two memories",
        )
        if edge.type == "DERIVED_FROM":
            _require(edge.span is not None or not to_turn, "a citation of a turn needs a span")
        elif edge.type in ("SUPERSEDES", "FOLLOWS"):
            # A version has one successor, and a turn follows one turn.
            single = edge.start if joins_turns else edge.end
            _require(not self.distilled.get(single), "it supersedes a memory that is current")
            _require(single not in self.linked, f"it forks the chain at {single}")
            _require(self.chains[edge.start] != self.chains[edge.end], "it closes a cycle")
            self.linked.add(single)
            self.chains.union(edge.start, edge.end)


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise InvalidInputError(fault)
