"""Whether anything in a pool bears on the question at all. Pure."""

import math
from collections.abc import Mapping

import numpy as np

from graphmem.recall.gather import Pool
from graphmem.recall.matches import Matches

# A scope that fills a pool has so many memories that some stranger comes close by chance.
SMALL_POOL, FULL_POOL = 25, 60


def relevance_features(pool: Pool, matches: Matches) -> dict[str, float]:
    return {
        "closest": pool.closeness.max(),
        "words": matches.shares.sum(axis=1).max(),
        "crowd": float(np.interp(len(pool.ids), [SMALL_POOL, FULL_POOL], [0, 1])),
        "bias": 1.0,
    }


def relevance(pool: Pool, matches: Matches, weights: Mapping[str, float]) -> float:
    logit = sum(weights[name] * value for name, value in relevance_features(pool, matches).items())
    return (1 + math.tanh(logit / 2)) / 2
