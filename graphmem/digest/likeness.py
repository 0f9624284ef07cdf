"""How alike facts are, measured against what is usual for their speaker."""

from collections.abc import Iterator, Sequence

import numpy as np

from graphmem.digest.facts import Fact
from graphmem.ports import Vectors

# The mean of a few facts is mostly their own subject, so less of it is taken away.
FACTS_TO_TRUST_THE_MEAN = 4
BLOCK = 500


def centred(facts: Sequence[Fact]) -> Vectors:
    """Unit vectors without what they all share: unrelated facts score near 0 in any embedder."""
    vectors = np.array([fact.vector for fact in facts], np.float32)
    distinct = np.zeros(len(facts), np.float32)
    distinct[[*{fact.statement: index for index, fact in enumerate(facts)}.values()]] = 1
    vectors -= distinct @ vectors / (distinct.sum() + FACTS_TO_TRUST_THE_MEAN)
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return vectors


def neighbours(vectors: Vectors, count: int, least: float) -> Iterator[tuple[int, int, float]]:
    """Each row with up to `count` of its nearest others, and their likeness."""
    count = min(count, len(vectors) - 1)
    for start in range(0, len(vectors), BLOCK):
        scores = vectors[start : start + BLOCK] @ vectors.T
        for index, row in enumerate(scores, start):
            row[index] = -1
            near = np.flatnonzero(row >= least)
            if len(near) > count:
                near = np.sort(near[np.argpartition(-row[near], count)[:count]])
            for other, score in zip(near.tolist(), row[near].tolist(), strict=True):
                yield index, other, round(score, 3)


def typicality(vectors: Vectors) -> Vectors:
    """Each row's mean likeness to the others."""
    means: Vectors = (vectors @ vectors.sum(axis=0) - 1) / max(len(vectors) - 1, 1)
    return means
