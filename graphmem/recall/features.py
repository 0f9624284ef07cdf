"""What the ranking model sees of each seat. Pure."""

import math
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import chain

import numpy as np
from attrs import frozen
from rank_bm25 import BM25Plus

from graphmem.recall.gather import Pool
from graphmem.recall.question import Question
from graphmem.recall.seats import Floats, Indices, Seats
from graphmem.store.keywords import PREFIX_CHARS
from graphmem.store.nodes import POSITION_BITS
from graphmem.text.cues import Cue
from graphmem.text.tokens import terms

Features = dict[str, Floats]
CONTENDERS = 60
_TYPICAL_OF_A_NOTE = {"prior.first_person": 1, "prior.length": 2, "prior.personal": 2}
_TYPICAL_OF_A_NOTE |= dict.fromkeys(
    [
        "prior.long",
        "prior.has_date",
        "prior.has_number",
        "prior.has_name",
        "prior.opens_session",
        "answer.which",
    ],
    0,
)
DAY, YEAR = 86_400, 365.25 * 86_400


@frozen
class Matches:
    """How each memory of the pool matches the question's words."""

    words: list[list[str]]
    bm25: Floats  # the best is 1
    shares: Floats  # by memory and term: the term's share of the question's weight, if present
    is_named: Floats  # whether the question names the memory's speaker

    @classmethod
    def of(cls, pool: Pool, question: Question) -> "Matches":
        speakers = {name: _naming(name, question) for name in set(pool.speakers) if name}
        names = {term for naming in speakers.values() for term in naming}
        # Of several speakers that a question names, it is usually about the first.
        first = next((term for term in question.terms if term in names), None)
        wanted = [term for term in question.terms if term not in names] or question.terms
        words = [text[PREFIX_CHARS:].split(" " + text[:PREFIX_CHARS]) for text in pool.keywords]
        asked = set(wanted)
        # Only the question's terms can score, so the index is built from those alone.
        index = BM25Plus(
            [[*filter(asked.__contains__, some)] for some in words], k1=1.2, b=0.5, delta=0
        )
        index.doc_len = [len(some) for some in words]
        index.avgdl = sum(index.doc_len) / len(words)
        present = [term for term in wanted if term in index.idf]
        bm25 = index.get_scores(present)
        weights = np.array([index.idf[term] for term in present])
        total = weights.sum() + (len(wanted) - len(present)) * np.log(len(words) + 1)
        has = np.array([[term in counts for counts in index.doc_freqs] for term in present], float)
        return cls(
            words,
            bm25 / (bm25.max() or 1),
            has.reshape(len(present), len(words)).T * weights / (total or 1),
            np.array(
                [bool(name) and first in speakers[name or ""] for name in pool.speakers], float
            ),
        )


def _naming(speaker: str, question: Question) -> set[str]:
    """The question's terms that name this speaker, even if misspelt or shortened."""
    own = set(terms(speaker))
    return own.intersection(question.terms) or {
        term
        for term in question.names
        for part in own
        if term[0] == part[0] and SequenceMatcher(None, term, part).ratio() >= 0.6
    }


def _standard(values: Floats) -> Floats:
    standard: Floats = (values - values.mean()) / (values.std() + 1e-6)
    return standard


def _place(values: Floats) -> Floats:
    """Minus the logarithm of each value's rank. Equal values share one."""
    return -np.log1p(len(values) - np.searchsorted(np.sort(values), values, side="right"))


def at(values: Floats, indices: Indices, missing: float = 0.0) -> Floats:
    return np.concatenate([values, np.full((1, *values.shape[1:]), missing)])[indices]


def first_features(pool: Pool, question: Question, matches: Matches, seats: Seats) -> Features:
    lead = seats.members[seats.starts]
    flags, said, named_from, named_until = pool.cues[lead].T
    cue = {str(cue.name).lower(): (flags & cue.value > 0).astype(float) for cue in Cue}
    floor = float(np.percentile(pool.closeness, 25))
    vector = seats.best(pool.closeness) - floor
    keyword, shares = seats.best(matches.bm25), seats.best(matches.shares)
    length = np.log([len(matches.words[index]) for index in lead])
    voices = seats.voices
    named = matches.is_named[lead]
    is_fact = np.array([isinstance(slot, list) for slot in pool.slots], float)

    features = {f"prior.{name}": values for name, values in cue.items()}
    features |= {
        "vector.own": vector,
        "vector.turn": pool.closeness[lead] - floor,
        "vector.standard": _standard(vector),
        "vector.place": _place(vector),
        "vector.unnamed": vector * (1 - named.max()),
        "keyword.own": keyword,
        "keyword.turn": matches.bm25[lead],
        "keyword.standard": _standard(keyword),
        "keyword.place": _place(keyword),
        "keyword.several": shares.sum(axis=1) - shares.max(axis=1, initial=0),
        "keyword.root": np.sqrt(keyword),
        "prior.personal": cue["first_person"] * np.minimum(length, 3.3),
        "keyword.coverage": shares.sum(axis=1),
        "prior.length": length,
        "facts.instead": seats.best(matches.bm25) - matches.bm25[lead],
        "prior.long": np.maximum(length - 3.3, 0),
        "prior.opens_session": (seats.slots % (1 << POSITION_BITS) < 2).astype(float),
        "facts.gathered": seats.best(is_fact),
        "speaker.named": named,
        "speaker.named_vector": named * vector,
        "answer.when": question.asks_when * cue["has_date"],
        "answer.how_many": question.asks_how_many * cue["has_number"],
        "answer.which": question.asks_which * cue["has_name"],
    }
    # Priors tell substance from chatter. A note has none of that, and is ranked on its match.
    for name, typical in _TYPICAL_OF_A_NOTE.items():
        features[name] = np.where(seats.alone, typical, features[name])
    features |= {"vector.alone": seats.alone * vector}
    window = shares
    for offset in (-1, 1, -2, 2):
        other = seats.neighbour(offset)
        features[f"follows.vector{offset:+}"] = at(vector, other)
        features[f"follows.keyword{offset:+}"] = at(keyword, other)
        window = np.maximum(window, at(shares, other))
        if offset == -1:
            features["follows.answers"] = (1 - cue["user"]) * at(
                _place(vector + keyword), other, -5
            )
        if abs(offset) == 1:
            match = (at(vector, other) + at(keyword, other)) * (voices[other] != voices)
            features[f"follows.reply{offset:+}"] = match
            features[f"follows.asked{offset:+}"] = match * at(cue["has_question"], other)
        if offset > 0:
            features[f"follows.coverage{offset}"] = window.sum(axis=1)
    features |= {
        "session.vector": seats.session_best(vector),
        "session.keyword": seats.session_best(keyword),
        "session.coverage": seats.session_best(shares).sum(axis=1),
    }
    return features | _date_features(question, said, named_from, named_until, cue["has_date"])


def _date_features(
    question: Question, said: Floats, named_from: Floats, named_until: Floats, has_date: Floats
) -> Features:
    def days_apart(start: Floats, end: Floats) -> Floats:
        """From the nearest period that the question names; negative if before it."""
        gaps = [np.full(len(said), 1e6)]
        for period in question.periods:
            opens, closes = period.start.timestamp(), period.end.timestamp()
            years = np.round((start - (opens + closes) / 2) / YEAR) * question.any_year
            shift = np.round(years * YEAR / DAY) * DAY
            gaps.append(
                (np.maximum(start - shift - closes + 1, 0) + np.minimum(end - shift - opens - 1, 0))
                / DAY
            )
        nearest: Floats = np.array(gaps)[np.abs(gaps).argmin(axis=0), np.arange(len(said))]
        return nearest

    spoken, named = days_apart(said, said + 1), days_apart(named_from, named_until)
    return {
        "date.said_within": (spoken == 0).astype(float),
        "date.said_near": np.exp(-np.abs(spoken) / 3),
        "date.said_after": np.exp(-np.abs(spoken) / 20) * (spoken >= 0),
        "date.event_within": (named == 0) * has_date,
    }


def feedback_features(pool: Pool, matches: Matches, seats: Seats, first: Floats) -> Features:
    """What the best seats of the first pass say about the others."""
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
    return {
        "feedback.words": alike,
        "feedback.words_alone": alike * seats.alone,
        "feedback.time": same_time,
        "feedback.place": _place(first),
        "feedback.near": at(np.sqrt(belief), seats.neighbour(-2))
        + at(np.sqrt(belief), seats.neighbour(2)),
        "feedback.session": seats.session_best(np.sqrt(belief)),
        "feedback.before": at(np.sqrt(belief), seats.neighbour(-1)),
        "feedback.after": at(np.sqrt(belief), seats.neighbour(1)),
    } | _hop_features(pool, seats, belief, pool.hops)


def _hop_features(
    pool: Pool, seats: Seats, belief: Floats, hops: Sequence[Sequence[str]]
) -> Features:
    """Belief flows from a fact, through an entity, to the facts about that entity."""
    reached, onward = np.zeros((2, len(pool.ids)))
    if hops:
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
        "entity.stated": hop * stated,
        "entity.reached": np.log1p(200 * hop) * stated,
    }
