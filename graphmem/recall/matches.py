"""Matches a pool's words against a question's. Pure."""

from difflib import SequenceMatcher

import numpy as np
from attrs import frozen
from rank_bm25 import BM25Plus

from graphmem.recall.gather import Pool
from graphmem.recall.question import Question
from graphmem.recall.seats import Floats
from graphmem.store.keywords import PREFIX_CHARS
from graphmem.text.tokens import terms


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
        has, column = np.zeros((len(words), len(present))), {t: i for i, t in enumerate(present)}
        for row, counts in enumerate(index.doc_freqs):
            for term in counts:
                has[row, column[term]] = 1
        return cls(
            words,
            bm25 / (bm25.max() or 1),
            has * weights / (total or 1),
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
