"""What a digest notes, so that the next one can tell whether anything is new."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import chain

from attrs import frozen

from graphmem.digest.facts import Fact
from graphmem.digest.known import Known
from graphmem.digest.pace import pages

STEP = 1000


@frozen
class Mark:
    """What a digest saw. It holds `until` the next fact ends; `exact` if it put nothing off."""

    version: str = ""
    contents: str = ""
    until: float = 0
    exact: bool = False


def fingerprint_of(facts: Sequence[Fact]) -> str:
    """Of all that can change about facts. Their words cannot."""
    total = hashlib.sha256()
    for f in chain.from_iterable(pages(facts, len(facts), step=STEP)):
        standing = (f.successor, f.relation, f.valid_from, f.valid_until, f.rivals, *f.turns)
        total.update(repr((f.memory_id, standing)).encode())
    return total.hexdigest()


def with_patterns(facts: str, known: Iterable[Known]) -> str:
    live = sorted(pattern.memory_id for pattern in known if not pattern.dismissed)
    return hashlib.sha256(repr((facts, live)).encode()).hexdigest()
