"""Ranks a pool with two linear passes, whose weights `benchmarks.fit_ranking` fits. Pure."""

import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from attrs import frozen

from graphmem.recall.features import Features, first_features
from graphmem.recall.feedback import feedback_features
from graphmem.recall.gather import Pool
from graphmem.recall.matches import Matches
from graphmem.recall.question import Question
from graphmem.recall.relevance import relevance
from graphmem.recall.seats import Floats, Seats

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHTS: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_bytes())
# A fact stands for its turn unless the turn matches this much better.
FACT_MARGIN = 0.25
# For variety, a second fact from one turn waits behind other turns.
SECOND_FACT_PENALTY = 5.0
SCORE_SPREAD = 6.0
# "What happened last week?" has an answer in whatever was said then.
DATED_RELEVANCE = 0.9


@frozen
class Ranked:
    memory_id: str
    score: float
    signals: list[str]


@frozen
class Ranking:
    """`relevance` is the chance, from 0 to 1, that anything in the pool bears on the question."""

    relevance: float
    ranked: Iterator[Ranked]


def weighted(features: Features, weights: Mapping[str, float]) -> Floats:
    scores: Floats = np.array([weights.get(name, 0.0) for name in features]) @ np.array(
        [*features.values()]
    )
    return scores


def rank(pool: Pool, question: Question) -> Ranking:
    matches, seats = Matches.of(pool, question), Seats.of(pool)
    features = first_features(pool, question, matches, seats)
    first = weighted(features, WEIGHTS["first"])
    features |= feedback_features(pool, question, matches, seats, first)
    by_seat, onward = weighted(features, WEIGHTS["second"]), features["entity.onward"] > 0
    # What a hop reached may come second, but never ahead of the best direct match.
    onward[first.argmax()] = False
    by_seat[onward] -= max(0, by_seat[onward].max(initial=-np.inf) - by_seat[first.argmax()] + 0.1)
    logits = by_seat[seats.seat_of]

    direct = pool.closeness + 0.5 * matches.bm25
    claim = direct + FACT_MARGIN * pool.is_fact
    behind = seats.best(claim)[seats.seat_of] - claim[seats.members]
    logits -= 4 * behind + SECOND_FACT_PENALTY * (behind > 0)

    dated = features["date.said_within"] + features["date.event_within"] > 0
    chance = max(
        relevance(pool, matches, WEIGHTS["relevance"]), DATED_RELEVANCE * float(dated.any())
    )

    def in_order() -> Iterator[Ranked]:
        seen, best = set(), logits.max()
        # Among equals, the newer first.
        for entry in np.lexsort((-pool.cues[seats.members, 1], -logits)).tolist():
            index, seat = seats.members[entry], seats.seat_of[entry]
            if index not in seen:
                seen.add(index)
                found_by = {
                    "vector": pool.ids[index] in pool.near,
                    "keyword": matches.bm25[index] > 0,
                    "date": dated[seat],
                    "entity": features["entity.hop"][seat] > 0,
                }
                signals = [name for name, found in found_by.items() if found] or ["neighbour"]
                score = chance * math.exp((logits[entry] - best) / SCORE_SPREAD)
                yield Ranked(pool.ids[index], score, signals)

    return Ranking(chance, in_order())
