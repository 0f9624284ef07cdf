"""Habits: events of one sort that recur with a rhythm."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta

import numpy as np

from graphmem.digest.facts import Fact, Finding, evidence_from, turns_of
from graphmem.digest.likeness import centred, typicality
from graphmem.digest.phrases import Phrases
from graphmem.digest.rhythm import LEAST_TIMES, Rhythm, longest_spell, rhythm_of
from graphmem.digest.words import content_terms
from graphmem.ports import Vectors
from graphmem.text.wording import RECORD_OF_A_MOMENT

# Events that share no word have to be more alike than those that do.
SAME_ACTIVITY, SAME_IN_OTHER_WORDS = 0.4, 0.6
ONE_SUBJECT = 0.6  # of all facts
MOST_HABITS = 50
# Among this many events, a few are evenly spaced by chance.
MANY_EVENTS, LEAST_TIMES_AMONG_MANY = 200, 5


def habits(
    facts: Sequence[Fact], groups: Iterable[Sequence[Fact]] = (), speakers: Iterable[str] = ()
) -> Iterator[Finding]:
    """One speaker's. A series is events that share a word, or that are in one of `groups`."""
    standing = [fact for fact in facts if fact.stands and fact.vector is not None]
    days = {row: some for row, fact in enumerate(standing) if (some := _days(fact))}
    if not days:
        return
    vectors, row_of = centred(standing), {standing[row]: row for row in days}
    sharing = defaultdict[str, list[int]](list)
    for row in days:
        statement = standing[row].statement
        for term in content_terms(statement) or [statement]:
            sharing[term].append(row)
    grouped = (sorted(row_of[fact] for fact in group if fact in row_of) for group in groups)
    series = dict.fromkeys(map(tuple, grouped), SAME_IN_OTHER_WORDS)
    series |= dict.fromkeys(map(tuple, sharing.values()), SAME_ACTIVITY)
    # Likeness is measured against what is usual, and says nothing about a speaker's one subject.
    for term in sharing.keys() - content_terms(" ".join(speakers)):
        if len(sharing[term]) > ONE_SUBJECT * len(standing):
            series[tuple(sharing[term])] = -1

    found: list[tuple[list[date], list[int], Rhythm]] = []
    times = LEAST_TIMES if len(days) < MANY_EVENTS else LEAST_TIMES_AMONG_MANY
    for candidate, least in sorted(series.items()):
        if sum(len(days[row]) for row in candidate) >= times:
            rows = _one_activity(list(candidate), vectors, least)
            when = longest_spell(sorted({day for row in rows for day in days[row]}))
            rows = [row for row in rows if not days[row].isdisjoint(when)]
            rhythm = rhythm_of(when) if len(when) >= times else None
            if rhythm and len(turns_of(standing[row] for row in rows)) > 1:
                found.append((when, rows, rhythm))
    taken: set[int] = set()
    kept = 0
    for when, rows, rhythm in sorted(found, key=lambda habit: -len(habit[0])):
        if kept < MOST_HABITS and 3 * len(taken.intersection(rows)) <= len(rows):
            taken.update(rows)
            kept += 1
            example = standing[rows[int(np.argmax(typicality(vectors[rows]).round(3)))]]
            yield _finding([standing[row] for row in rows], example, when, rhythm)


def _days(fact: Fact) -> set[date]:
    """When it happened: on the day that it names, or else on each day that it was reported."""
    if RECORD_OF_A_MOMENT.match(fact.text):  # captions read alike whatever they show
        return set()
    if fact.event is None:
        return {at.date() for at in fact.turns.values()} if fact.kind == "event" else set()
    start, end = fact.event.start, fact.event.end
    past = fact.kind in ("event", "fact") and start <= fact.said_at
    if not past or end - start > timedelta(days=8):
        return set()
    return {min(start + (end - start) / 2, fact.said_at).date()}


def _one_activity(rows: list[int], vectors: Vectors, least: float) -> list[int]:
    """Without those that only share a word with the rest: buying goggles is not swimming."""
    while len(rows) > 1 and (fit := typicality(vectors[rows])).min() < least:
        bar = min(least, float(np.partition(fit, len(fit) // 4)[len(fit) // 4]))
        rows = [row for row, each in zip(rows, fit.tolist(), strict=True) if each > bar]
    return rows


def _finding(members: list[Fact], example: Fact, days: list[date], rhythm: Rhythm) -> Finding:
    say = Phrases.of(members)
    return Finding(
        kind="habit",
        speaker=example.speaker,
        text=say(
            "habit",
            rhythm=rhythm.worded(say),
            count=len(days),
            span=say.span(days),
            quote=say.quote(example),
        ),
        members=members,
        evidence=evidence_from(members, [example]),
    )
