"""What mining reads, and what it finds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import Literal

import numpy as np
from attrs import define, frozen
from numpy.typing import NDArray

from graphmem.text.periods import Period

PatternKind = Literal["topic", "key_entity", "habit", "drift", "conflict", "agenda"]
MOST_EVIDENCE = 12


@define(kw_only=True, eq=False)
class Fact:
    """One L1 or L2 version that is not archived. Times are in the user's zone."""

    memory_id: str
    text: str  # the content without its speaker
    statement: str  # and without pinned dates
    kind: str
    speaker: str | None
    entities: tuple[str, ...]
    turns: dict[str, datetime]  # the user turns that said it
    valid_from: datetime
    valid_until: datetime | None = None
    event: Period | None = None
    successor: str | None = None
    relation: str | None = None
    rivals: tuple[str, ...] = ()
    vector: NDArray[np.float16] | None = None  # half the size, and exact enough to compare

    @property
    def said_at(self) -> datetime:
        return min(self.turns.values())

    @property
    def stands(self) -> bool:
        """Current, with no end in sight."""
        return self.successor is None and self.valid_until is None

    def holds_at(self, time: datetime) -> bool:
        return self.successor is None and (self.valid_until is None or self.valid_until > time)


@frozen(kw_only=True)
class Finding:
    """`members` show the pattern. `evidence`, a few of them, holds every word that it borrows.

    `subject` tells apart findings of one kind that may share their members.
    """

    kind: PatternKind
    speaker: str | None
    text: str
    members: Sequence[Fact]
    evidence: Sequence[Fact]
    subject: str = ""
    begins_at: datetime | None = None
    ends_at: datetime | None = None


def turns_of(facts: Iterable[Fact]) -> dict[str, datetime]:
    return {key: at for fact in facts for key, at in fact.turns.items()}


def days_of(facts: Iterable[Fact]) -> list[date]:
    return sorted({at.date() for at in turns_of(facts).values()})


def by_speaker(facts: Iterable[Fact]) -> dict[str | None, list[Fact]]:
    groups = defaultdict[str | None, list[Fact]](list)
    for fact in facts:
        groups[fact.speaker].append(fact)
    return groups


def evidence_from(members: Sequence[Fact], quoted: Iterable[Fact] = ()) -> list[Fact]:
    """The quoted facts, and then others spread over the whole time, each from another turn."""
    chosen = list(dict.fromkeys(quoted))
    last, seen = len(members) - 1, set(turns_of(chosen))
    spread = [members[last * step // (MOST_EVIDENCE - 1)] for step in range(MOST_EVIDENCE)]
    for fact in [members[-1], *spread, *members]:
        if len(chosen) >= MOST_EVIDENCE and len(seen) > 1:
            break
        if fact not in chosen and (len(members) <= MOST_EVIDENCE or fact.turns.keys() - seen):
            chosen.append(fact)
            seen |= fact.turns.keys()
    return chosen
