"""Conflicts that are still open."""

from collections.abc import Iterator, Sequence
from datetime import datetime

import networkx as nx

from graphmem.digest.facts import Fact, Finding
from graphmem.digest.phrases import Phrases
from graphmem.text.wording import attributed

MOST_SIDES = 4


def conflicts(facts: Sequence[Fact], now: datetime) -> Iterator[Finding]:
    live = {fact.memory_id: fact for fact in facts if fact.rivals and fact.holds_at(now)}
    order = {fact: position for position, fact in enumerate(live.values())}
    disputes: nx.Graph[Fact] = nx.Graph(
        (fact, live[key]) for fact in order for key in fact.rivals if key in live
    )
    for dispute in nx.connected_components(disputes):
        members = sorted(dispute, key=order.__getitem__)
        newest = members[-1]
        sides = [newest, *sorted(disputes[newest], key=order.__getitem__)[::-1]][:MOST_SIDES]
        say, one_voice = Phrases.of(sides), len({fact.speaker for fact in sides}) == 1
        quotes = [
            attributed(
                say("said", say.quote(f), f.said_at.date()), None if one_voice else f.speaker
            )
            for f in sides
        ]
        yield Finding(
            kind="conflict",
            speaker=newest.speaker if one_voice else None,
            text=say("conflict", say.joined("semicolon", quotes)),
            members=members,
            evidence=sides,
            ends_at=min((fact.valid_until for fact in sides if fact.valid_until), default=None),
        )
