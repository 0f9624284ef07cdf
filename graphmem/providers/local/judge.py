"""The local judge: a quick model screens every pair, and a careful one decides the doubtful."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from graphmem.ports import Pair
from graphmem.providers.local.labels import CAREFUL, QUICK, RELATIONS
from graphmem.providers.local.runtime import LocalModel

HARMLESS = [RELATIONS.index("unrelated"), RELATIONS.index("supplement")]
SURELY_HARMLESS = 0.9
CAREFUL_WEIGHT = 0.7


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
        doubtful = np.flatnonzero(softmax(logits)[:, HARMLESS].sum(axis=1) < SURELY_HARMLESS)
        if len(doubtful):
            careful = _logits(self._careful, [pairs[index] for index in doubtful])
            logits[doubtful] += CAREFUL_WEIGHT * (careful - logits[doubtful])
        return [dict(zip(RELATIONS, row, strict=True)) for row in softmax(logits).tolist()]


def _logits(model: LocalModel, pairs: Sequence[Pair]) -> NDArray[np.float32]:
    results = model.load().run([(pair.earlier, pair.new) for pair in pairs])
    return np.concatenate([relation for _, (relation, *_) in results])
