"""Ranks patterns apart from what was said, so that a digest never changes the order of that. Pure.

A pattern sums up many turns. It takes a place from one only if it is the closest match of all, or
if the question asks for its kind. Otherwise it gets a place that is left over.
"""

import re
from collections.abc import Iterator

import numpy as np

from graphmem.recall.gather import Pool
from graphmem.recall.question import Question
from graphmem.recall.rank import Ranked, Ranking, rank

MOST_LEADING, PLACES_IF_ASKED_FOR = 2, 20
_ASKS_FOR = {
    "habit": r"how often|usual|typical|regular|habit|routine|[经通平]常|习惯|多久.{0,4}一次",
    "topic": r"topics|interests|(?:talk|think)s? about|话题|兴趣",
    "key_entity": r"matters? (?:most|to)|important (?:to|people)|重要的人",
    "drift": r"changed|changing|over time|变化|换过",
    "conflict": r"conflict|contradict|矛盾|冲突",
    "agenda": r"coming up|upcoming|overdue|agenda|my plans|日程|逾期|安排",
}


def rank_with_patterns(pool: Pool, question: Question) -> Ranking:
    kinds = np.array(pool.pattern_kinds)
    is_pattern = kinds != ""
    if is_pattern.all() or not is_pattern.any():
        return rank(pool, question)
    said = rank(pool.part(~is_pattern), question)
    asked_for = [kind for kind, cue in _ASKS_FOR.items() if re.search(cue, question.text, re.I)]
    places = np.argsort(np.argsort(-pool.closeness))
    leads = is_pattern & (places < np.where(np.isin(kinds, asked_for), PLACES_IF_ASKED_FOR, 1))
    leads &= np.isin(places, np.sort(places[leads])[:MOST_LEADING])
    leading = rank(pool.part(leads), question) if leads.any() else Ranking(0, iter([]))

    def in_order() -> Iterator[Ranked]:
        yield from leading.ranked
        yield from said.ranked
        if (others := is_pattern & ~leads).any():
            yield from rank(pool.part(others), question).ranked

    return Ranking(max(said.relevance, leading.relevance), in_order())
