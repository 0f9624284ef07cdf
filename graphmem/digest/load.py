"""Reads a scope's facts for mining."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any

import numpy as np

from graphmem.digest.facts import Fact
from graphmem.digest.pace import pages
from graphmem.inputs import Scope
from graphmem.store.database import Database
from graphmem.text.periods import Period
from graphmem.text.wording import attributed

PAGE, STEP = 1000, 200
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
Advance = Callable[[int], object]


def load_facts(database: Database, scope: Scope, zone: tzinfo) -> list[Fact]:
    """Every fact that is not archived, oldest first, with the vectors of those that stand."""
    facts = read_facts(database, fact_ids(database, scope), zone)
    attach_vectors(database, facts)
    return facts


def fact_ids(database: Database, scope: Scope) -> list[str]:
    return list(database.read("digest/fact_ids", scope=scope.key)[0]["ids"])


def read_facts(
    database: Database, ids: Sequence[str], zone: tzinfo, advance: Advance = lambda count: None
) -> list[Fact]:
    facts: dict[str, Fact] = {}
    for page in pages(ids, PAGE, step=STEP):
        [found] = database.read("digest/facts", ids=page)
        facts |= {row[0]: _fact(row, zone) for row in found["facts"]}
        advance(len(page))
    return [facts[key] for key in ids if key in facts and facts[key].turns]


def attach_vectors(
    database: Database, facts: Sequence[Fact], advance: Advance = lambda count: None
) -> None:
    standing = {fact.memory_id: fact for fact in facts if fact.stands}
    advance(len(facts) - len(standing))
    for page in pages(list(standing), PAGE, step=STEP):
        for key, vector in database.read("digest/vectors", ids=page):
            standing[key].vector = np.array(vector, np.float16)
        advance(len(page))


def _fact(row: list[Any], zone: tzinfo) -> Fact:
    key, content, statement, kind, speaker, successor, relation, times, names, rivals, turns = row

    def moment(millis: int) -> datetime:
        return (EPOCH + timedelta(milliseconds=millis)).astimezone(zone)

    valid_from, valid_until, event_from, event_until = times
    return Fact(
        memory_id=key,
        text=content.removeprefix(attributed("", speaker)),
        statement=statement or content,
        kind=kind,
        speaker=speaker,
        entities=tuple(sorted(names)),
        turns={turn: moment(at) for at, turn in sorted(turns)},
        valid_from=moment(valid_from),
        valid_until=None if valid_until is None else moment(valid_until),
        event=None if event_from is None else Period(moment(event_from), moment(event_until)),
        successor=successor,
        relation=relation,
        rivals=tuple(sorted(rivals)),
    )
