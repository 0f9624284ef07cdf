"""Ranks patterns apart from what was said, so that a digest never changes the order of that. Pure.

A pattern sums up many turns. It takes a place from one only if it is the closest match of all, or
if the question is about things in general. Otherwise it gets a place that is left over.
"""

from collections.abc import Iterator

import numpy as np

from graphmem.recall.gather import Pool
from graphmem.recall.question import Question
from graphmem.recall.rank import Ranked, Ranking, rank

MOST_LEADING, PLACES_IF_ASKED_FOR = 2, 20


def rank_with_patterns(pool: Pool, question: Question) -> Ranking:
    if pool.is_pattern.all() or not pool.is_pattern.any():
        return rank(pool, question)
    said = rank(pool.part(~pool.is_pattern), question)
    closest = np.argsort(-pool.closeness)[: PLACES_IF_ASKED_FOR if question.asks_pattern else 1]
    leads = np.isin(np.arange(len(pool.ids)), closest[pool.is_pattern[closest]][:MOST_LEADING])
    leading = rank(pool.part(leads), question) if leads.any() else Ranking(0, iter([]))

    def in_order() -> Iterator[Ranked]:
        yield from leading.ranked
        yield from said.ranked
        if (others := pool.is_pattern & ~leads).any():
            yield from rank(pool.part(others), question).ranked

    return Ranking(max(said.relevance, leading.relevance), in_order())
