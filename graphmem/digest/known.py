"""The patterns that a scope already has, and those that its user got rid of."""

import json
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from attrs import frozen

from graphmem.digest.load import EPOCH
from graphmem.inputs import Scope
from graphmem.store.database import Run


@frozen(kw_only=True)
class Known:
    """`draft` is graphmem's own wording, whatever an LLM made of it. An erased one has no text."""

    memory_id: str
    kind: str
    turns: int
    evidence: frozenset[str]
    dismissed: bool = False
    speaker: str | None = None
    subject: str = ""
    draft: str = ""
    ends_at: datetime | None = None

    @property
    def entry(self) -> str:
        """Its line in the ledger, which outlives an erasure and so holds none of its words."""
        evidence = sorted(self.evidence)
        return json.dumps([self.memory_id, self.kind, self.turns, evidence, self.dismissed])


@frozen
class State:
    version: str
    digested: str | None
    ledger: list[str]
    known: list[Known]


def read_state(run: Run, scope: Scope) -> State | None:
    """None if the scope no longer exists."""
    for row in run("digest/state", scope=scope.key):
        known = [_known(pattern) for pattern in row["patterns"]]
        known += _erased(run, row["ledger"], {pattern.memory_id for pattern in known})
        return State(row["version"], row["digested"], row["ledger"], known)
    return None


def ledger_of(known: Iterable[Known]) -> list[str]:
    return sorted(pattern.entry for pattern in known)


def _known(row: dict[str, Any]) -> Known:
    noted = json.loads(row["metadata"] or "{}").get("pattern", {})
    return Known(
        memory_id=row["memory_id"],
        kind=row["kind"],
        turns=noted.get("turns", len(row["evidence"])),
        evidence=frozenset(row["evidence"]),
        dismissed=not row["is_latest"],
        speaker=row["speaker"],
        subject=noted.get("subject", ""),
        draft=row["draft"],
        ends_at=None if row["ends_at"] is None else EPOCH + timedelta(milliseconds=row["ends_at"]),
    )


def _erased(run: Run, ledger: list[str], present: set[str]) -> list[Known]:
    """A pattern that is gone while all of its evidence is left was itself what was erased."""
    entries = [entry for entry in map(json.loads, ledger) if entry[0] not in present]
    ids = [key for entry in entries for key in (entry[0], *entry[3])]
    left = {row["memory_id"] for row in run("digest/standing", ids=ids)} if ids else set()
    return [
        Known(memory_id=key, kind=kind, turns=turns, evidence=remains, dismissed=True)
        for key, kind, turns, evidence, dismissed in entries
        if key not in left
        and (remains := frozenset(left.intersection(evidence)))
        and (dismissed or len(remains) == len(evidence))
    ]
