"""The local judge: a quick model screens every pair, and a careful one decides the doubtful."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from graphmem.ports import Pair
from graphmem.providers.local.labels import CAREFUL, QUICK, RELATIONS
from graphmem.providers.local.runtime import LocalModel

HARMLESS = [RELATIONS.index("unrelated"), RELATIONS.index("supplement")]
# The careful model takes ten times as long. It sees every suspect pair, and a few of the doubtful.
SUSPECT_BELOW, DOUBTFUL_BELOW, FEW = 0.6, 0.96, 4
CAREFUL_WEIGHT = 0.8


def softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: NDArray[np.float32] = powers / powers.sum(axis=-1, keepdims=True)
    return shares


class LocalJudge:
    name = "local"

    def __init__(self, cache_dir: Path) -> None:
        self._quick = LocalModel.tuned(cache_dir, QUICK)
        self._careful = LocalModel.tuned(cache_dir, CAREFUL)

    def fetch(self) -> None:
        self._quick.fetch()
        self._careful.fetch()

    def judge(self, pairs: Sequence[Pair]) -> list[Mapping[str, float]]:
        if not pairs:
            return []
        logits = _logits(self._quick, pairs)
        harmless = softmax(logits)[:, HARMLESS].sum(axis=1)
        count = max((harmless < SUSPECT_BELOW).sum(), min((harmless < DOUBTFUL_BELOW).sum(), FEW))
        doubtful = harmless.argsort()[:count]
        if len(doubtful):
            careful = _logits(self._careful, [pairs[index] for index in doubtful])
            logits[doubtful] += CAREFUL_WEIGHT * (careful - logits[doubtful])
        return [dict(zip(RELATIONS, row, strict=True)) for row in softmax(logits).tolist()]


def _logits(model: LocalModel, pairs: Sequence[Pair]) -> NDArray[np.float32]:
    results = model.load().run([(pair.earlier, pair.new) for pair in pairs])
    return np.concatenate([relation for _, (relation, *_) in results])
