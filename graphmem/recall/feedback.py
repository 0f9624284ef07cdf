"""What the first pass's best seats say about the others. Pure."""

import math
from collections import Counter
from itertools import chain

import numpy as np

from graphmem.recall.features import DAY, Features, at, place, wordiness
from graphmem.recall.gather import Pool
from graphmem.recall.matches import Matches
from graphmem.recall.question import Question
from graphmem.recall.seats import Floats, Seats
from graphmem.text.cues import Cue

CONTENDERS = 60
MOMENT = 600  # seconds


def feedback_features(
    pool: Pool, question: Question, matches: Matches, seats: Seats, first: Floats
) -> Features:
    belief = np.exp(first - first.max())
    belief /= belief.sum()
    lead = seats.members[seats.starts]
    # Comparing words is the slow part, and a seat far behind cannot catch up by it.
    contenders = np.argsort(-belief)[:CONTENDERS]
    words = [set(matches.words[index]) for index in lead[contenders].tolist()]
    said = pool.cues[lead, 1]
    alike, same_time = np.zeros(len(first)), np.zeros(len(first))
    leaders = range(min(3, len(words)))
    known = set[str]().union(*(words[best] for best in leaders))
    shared = [some & known for some in words]
    counts = Counter(chain.from_iterable(shared))
    rarity = {
        word: math.log(len(words) / count) ** 2 for word, count in counts.items() if word[:1] != "_"
    }
    sizes = np.sqrt([len(some) + 5 for some in words])
    for best in leaders:
        own = words[best].intersection(rarity)
        overlap = (
            np.array([sum(map(rarity.__getitem__, some & own)) for some in shared])
            / sizes
            / sizes[best]
        )
        overlap[best] = 0
        seat = contenders[best]
        alike[contenders] += belief[seat] ** 0.5 * np.sqrt(overlap)
        same_time += belief[seat] * np.exp(-np.abs(said - said[seat]) / (3 * DAY))
    # Of two notes in nearly the same words, the later is more likely to hold.
    leader, restates = contenders[0], np.zeros(len(first))
    restates[contenders] = [len(some & words[0]) > 0.4 * len(some | words[0]) for some in words]
    together = np.exp(-np.abs(said[:, None] - said[contenders]) / MOMENT)
    together[contenders, np.arange(len(contenders))] = 0
    same_moment, rank = np.sqrt(together @ belief[contenders]), place(first)
    shares, weight = seats.best(matches.shares), np.sqrt(belief)
    return {
        "feedback.later_note": restates * seats.alone * (said > said[leader]),
        "feedback.moment": same_moment,
        "feedback.moment_place": same_moment * rank,
        "feedback.words_wordy": alike * wordiness(question),
        "feedback.time_wordy": same_time * wordiness(question),
        "feedback.unmatched_terms": shares @ (1 - belief @ (shares > 0)),
        "feedback.words": alike,
        "feedback.words_alone": alike * seats.alone,
        "feedback.time": same_time,
        "feedback.place": rank,
        "feedback.near": at(weight, seats.neighbours[-2]) + at(weight, seats.neighbours[2]),
        "feedback.session": seats.session_best(weight),
        "feedback.before": at(weight, seats.neighbours[-1]),
        "feedback.after": at(weight, seats.neighbours[1]),
    } | _hop_features(pool, seats, belief)


def _hop_features(pool: Pool, seats: Seats, belief: Floats) -> Features:
    """Belief flows from a fact, through an entity, to the facts about that entity."""
    reached, onward = np.zeros((2, len(pool.ids)))
    if hops := pool.hops:
        index = {key: position for position, key in enumerate(pool.ids)}
        own = np.zeros(len(pool.ids))
        np.maximum.at(own, seats.members, (belief / belief.max())[seats.seat_of])
        edges = [(index[a], index[b]) for a, b in hops if a in index and b in index and a != b]
        for parent, child in edges * 2:
            reached[parent] = max(reached[parent], own[parent])  # or its children would pass it
            reached[child] = max(reached[child], 0.85 * reached[parent])
            onward[child] = reached[child]
    impersonal = seats.best((pool.cues[:, 0] & Cue.FIRST_PERSON.value == 0).astype(float))
    hop, stated = seats.best(reached), impersonal * seats.alone
    return {
        "entity.hop": hop,
        "entity.onward": (seats.best(onward) > 0.05) * stated,
    }
