"""Drift: attributes that keep changing, and returns to an earlier value."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

import networkx as nx

from graphmem.digest.facts import Fact, Finding, evidence_from, turns_of
from graphmem.digest.phrases import Phrases
from graphmem.text.tokens import terms

LEAST_CHANGES = 2
MOST_OLD_VALUES = 3


def drifts(facts: Sequence[Fact], now: datetime) -> Iterator[Finding]:
    known = {fact.memory_id: fact for fact in facts}
    chains: nx.DiGraph[Fact] = nx.DiGraph(
        (fact, known[fact.successor]) for fact in facts if fact.successor in known
    )
    # A merge adds detail, and changes nothing. Where chains join, the longest is the story.
    changes, previous = dict.fromkeys(chains, 0), dict[Fact, Fact]()
    for old in nx.topological_sort(chains):
        for new in chains.successors(old):
            count = changes[old] + (old.relation != "MERGE")
            if count >= changes[new]:
                changes[new], previous[new] = count, old
    for head, count in changes.items():
        if count >= LEAST_CHANGES and head.holds_at(now):
            values, version = [head], head
            while version in previous:
                version = previous[version]
                values += [version] if version.relation != "MERGE" else []
            if len(turns_of(values)) > LEAST_CHANGES:  # not one breath of self-correction
                yield _drift(values)


def _drift(values: list[Fact]) -> Finding:
    """`values` run newest first. The present comes first, so no excerpt shows only the past."""
    head, last, *earlier = values
    say, first = Phrases.of(values), values[-1].valid_from.date()
    since, quote = (last.valid_until or head.valid_from).date(), say.quote(head)
    sentences = [say("drift", count=len(values) - 1, first=first, since=since, quote=quote)]
    came_back = last.relation != "NEGATE" and not _same_value(head, last)
    same = [old for old in earlier if came_back and _same_value(head, old)]
    sentences += [say("returned", old.valid_from.date()) for old in same[:1]]
    past = [old for old in values[1:] if old not in same][:MOST_OLD_VALUES]
    ended = [say("ended", say.quote(old), (old.valid_until or head.said_at).date()) for old in past]
    sentences.append(say("history", say.joined("semicolon", ended)))
    return Finding(
        kind="drift",
        speaker=head.speaker,
        text=say.joined("space", sentences),
        members=values[::-1],
        evidence=evidence_from(values[::-1], [head, *past, *same[:1]]),
        ends_at=head.valid_until,
    )


_DENIAL = re.compile(r"\b(?:not?|never|quit|stopped|left)\b|n['’]t\b|[不没]|离开", re.IGNORECASE)


def _same_value(one: Fact, other: Fact) -> bool:
    def particulars(fact: Fact) -> object:
        denied, numbers = bool(_DENIAL.search(fact.statement)), re.findall(r"\d+", fact.statement)
        return denied, numbers, set(fact.entities) or set(terms(fact.statement))

    return particulars(one) == particulars(other)
