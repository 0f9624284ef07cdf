"""What the ranking model sees of each seat. Pure."""

import math

import numpy as np

from graphmem.recall.gather import Pool
from graphmem.recall.matches import Matches
from graphmem.recall.question import TASTES, Question
from graphmem.recall.seats import Floats, Indices, Seats
from graphmem.store.nodes import POSITION_BITS
from graphmem.text.cues import Cue

Features = dict[str, Floats]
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
_DATE_FEATURES = "date.said_within", "date.said_near", "date.said_after", "date.event_within"
_CUE_NAMES = [str(cue.name).lower() for cue in Cue]
_CUE_BITS = np.array([[cue.value] for cue in Cue])
DAY, YEAR = 86_400, 365.25 * 86_400


def _standard(values: Floats) -> Floats:
    standard: Floats = (values - values.mean()) / (values.std() + 1e-6)
    return standard


def place(values: Floats) -> Floats:
    """Minus the logarithm of each value's rank. Equal values share one."""
    return -np.log1p(len(values) - np.searchsorted(np.sort(values), values, side="right"))


def wordiness(question: Question) -> float:
    """About 0 for six terms, and at most 2."""
    return min(math.log(len(question.terms) + 1) - 2, 2)


def at(values: Floats, indices: Indices, missing: float = 0.0) -> Floats:
    return np.concatenate([values, np.full((1, *values.shape[1:]), missing)])[indices]


def first_features(pool: Pool, question: Question, matches: Matches, seats: Seats) -> Features:
    lead = seats.members[seats.starts]
    flags, said, named_from, named_until = pool.cues[lead].T
    cue = dict(zip(_CUE_NAMES, (flags & _CUE_BITS > 0).astype(float), strict=True))
    floor = np.sort(pool.closeness)[len(pool.closeness) // 4]
    vector = seats.best(pool.closeness) - floor
    keyword, shares = seats.best(matches.bm25), seats.best(matches.shares)
    session_keyword = seats.session_best(keyword)
    length = np.log([len(matches.words[index]) for index in lead])
    voices = seats.voices
    named = matches.is_named[lead]
    tasteful = np.array([question.asks_advice and not TASTES.isdisjoint(w) for w in matches.words])

    features = {f"prior.{name}": values for name, values in cue.items()}
    features |= {
        "vector.turn": pool.closeness[lead] - floor,
        "vector.standard": _standard(vector),
        "vector.place": place(vector),
        "keyword.standard": _standard(keyword),
        "keyword.place": place(keyword),
        "keyword.several": shares.sum(axis=1) - shares.max(axis=1, initial=0),
        "keyword.short_question": shares.sum(axis=1) * max(0, -wordiness(question)),
        "prior.personal": cue["first_person"] * np.minimum(length, 3.3),
        "prior.length": length,
        "facts.instead": seats.best(matches.bm25) - matches.bm25[lead],
        "prior.long": np.maximum(length - 3.3, 0),
        "prior.opens_session": (seats.slots % (1 << POSITION_BITS) < 2).astype(float),
        "facts.gathered": seats.best(pool.is_fact.astype(float)),
        "speaker.named": named,
        "speaker.named_vector": named * vector,
        "speaker.assistant": question.asks_listener * (1 - cue["user"]),
        "answer.when": question.asks_when * cue["has_date"],
        "answer.how_many": question.asks_how_many * cue["has_number"],
        "answer.which": question.asks_which * cue["has_name"],
        "answer.taste": seats.best(tasteful) * cue["user"],
    }
    # Priors tell substance from chatter. A note has none of that, and is ranked on its match.
    for name, typical in _TYPICAL_OF_A_NOTE.items():
        features[name] = np.where(seats.alone, typical, features[name])
    # A long turn has most words in it somewhere, which says little about its neighbours.
    telling = shares * np.exp(-np.maximum(length - 3.3, 0))[:, None]
    window, before = shares, np.zeros_like(shares)
    for offset, other in seats.neighbours.items():
        their_vector, their_keyword = at(vector, other), at(keyword, other)
        features[f"follows.vector{offset:+}"] = their_vector
        features[f"follows.keyword{offset:+}"] = their_keyword
        window = np.maximum(window, theirs := at(telling, other))
        if offset < 0:
            before = np.maximum(before, theirs)
        if offset == -1:
            features["follows.answers"] = (1 - cue["user"]) * at(place(vector + keyword), other, -5)
        if abs(offset) == 1:
            match = (their_vector + their_keyword) * (voices[other] != voices)
            features[f"follows.reply{offset:+}"] = match
            features[f"follows.asked{offset:+}"] = match * at(cue["has_question"], other)
        if offset > 0:
            features[f"follows.coverage{offset}"] = window.sum(axis=1)
    features |= {
        "session.vector": seats.session_best(vector),
        "session.keyword": session_keyword,
        "session.keyword_when": session_keyword * question.asks_when,
        "session.keyword_wordy": session_keyword * wordiness(question),
        "follows.raises_topic": np.maximum(shares - before, 0).sum(axis=1),
        "follows.asked_named": features["follows.asked-1"] * named,
        "session.coverage": seats.session_best(shares).sum(axis=1),
    }
    return features | _date_features(question, said, named_from, named_until, cue["has_date"])


def _date_features(
    question: Question, said: Floats, named_from: Floats, named_until: Floats, has_date: Floats
) -> Features:
    if not question.periods:
        return dict.fromkeys(_DATE_FEATURES, np.zeros(len(said)))

    def days_apart(start: Floats, end: Floats) -> Floats:
        """From the nearest period that the question names; negative if before it."""
        gaps = []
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
    near, after = np.exp(-np.abs(spoken) / 3), np.exp(-np.abs(spoken) / 20) * (spoken >= 0)
    values = (spoken == 0).astype(float), near, after, (named == 0) * has_date
    return dict(zip(_DATE_FEATURES, values, strict=True))
