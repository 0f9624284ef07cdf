"""Whether anything in a pool bears on the question at all. Pure."""

import math
from collections.abc import Mapping

import numpy as np

from graphmem.recall.gather import Pool
from graphmem.recall.matches import Matches

STRANGER_RANK = 25


def relevance_features(pool: Pool, matches: Matches) -> dict[str, float]:
    closeness = np.sort(pool.closeness)
    return {
        "closest": closeness[-1],
        # The more memories a scope has, the closer its strangers come.
        "stranger": closeness[-STRANGER_RANK] if len(closeness) >= STRANGER_RANK else 0.0,
        "words": matches.shares.sum(axis=1).max(),
        "bias": 1.0,
    }


def relevance(pool: Pool, matches: Matches, weights: Mapping[str, float]) -> float:
    logit = sum(weights[name] * value for name, value in relevance_features(pool, matches).items())
    return (1 + math.tanh(logit / 2)) / 2
