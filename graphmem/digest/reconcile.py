"""Compares what mining found with what is stored, and says what has to change. Pure."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from attrs import frozen

from graphmem.digest.facts import Finding, turns_of
from graphmem.digest.known import Known
from graphmem.text.wording import attributed

TURNS_TO_RETURN = 2
GROWTH_WORTH_A_VERSION = 1.25
_COUNTED = ("topic", "key_entity", "habit")


@frozen
class Change:
    """With both, `new` supersedes `old`. With `old` alone, it is archived."""

    old: Known | None
    new: Finding | None

    @property
    def is_minor(self) -> bool:
        """Whether the old version is still true, and only a few mentions behind."""
        old, new = self.old, self.new
        return bool(
            old
            and new
            and new.kind in _COUNTED
            and old.turns <= len(turns_of(new.members)) < GROWTH_WORTH_A_VERSION * old.turns
            and old.evidence <= {fact.memory_id for fact in new.members}
        )


def changes(findings: Sequence[Finding], known: Sequence[Known]) -> list[Change]:
    matched: dict[int, Known] = {}
    taken: set[str] = set()
    for *_, index, place in sorted(_matches(findings, known)):
        if index not in matched and known[place].memory_id not in taken:
            matched[index] = known[place]
            taken.add(known[place].memory_id)
    needed = [Change(old, None) for old in known if not (old.dismissed or old.memory_id in taken)]
    for index, new in enumerate(findings):
        old = matched.get(index)
        if old and old.dismissed:
            if len(turns_of(new.members)) >= old.turns + TURNS_TO_RETURN:
                needed.append(Change(None, new))
        elif not (old and _is_same(old, new)):
            needed.append(Change(old, new))
    return needed


def _is_same(old: Known, new: Finding) -> bool:
    evidence = frozenset(fact.memory_id for fact in new.evidence)
    worded = attributed(new.text, new.speaker)
    return (old.draft, old.evidence, old.ends_at) == (worded, evidence, new.ends_at)


def _matches(
    findings: Sequence[Finding], known: Sequence[Known]
) -> Iterator[tuple[bool, bool, float, int, int, int]]:
    """Each finding that may be a known pattern, as a sort key that ends in the places of both."""
    holding = defaultdict[tuple[str, ...], list[int]](list)
    named: dict[tuple[str, str | None, str], int] = {}
    members = [{fact.memory_id for fact in new.members} for new in findings]
    for index, new in enumerate(findings):
        named[new.kind, new.speaker, new.subject] = index
        for key in members[index]:
            holding[new.kind, key].append(index)
    for place, old in enumerate(known):
        if old.subject:
            index_named = named.get((old.kind, old.speaker, old.subject))
            candidates = set() if index_named is None else {index_named}
        else:
            candidates = {index for key in old.evidence for index in holding[old.kind, key]}
        for index in candidates:
            new = findings[index]
            share = len(old.evidence & members[index]) / max(len(old.evidence), 1)
            if share >= 0.5 or (old.subject and not old.dismissed):
                distance = abs(len(turns_of(new.members)) - old.turns)
                yield not _is_same(old, new), old.dismissed, -share, distance, index, place
