"""Blends a multilingual cross-encoder's opinion into the order of hits."""

import math
from collections.abc import Sequence
from pathlib import Path

from attrs import evolve

from graphmem.model import Hit, Layer
from graphmem.providers.local.runtime import LocalModel
from graphmem.text.wording import attributed

MODEL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
REVISION = "1427fd652930e4ba29e8149678df786c240d8825"
WEIGHT = 0.06
MAX_CHARS = 2000


class Reranker:
    def __init__(self, cache_dir: Path) -> None:
        self._model = LocalModel(cache_dir, "reranker", MODEL, REVISION)

    def fetch(self) -> None:
        self._model.fetch()

    def __call__(self, query: str, hits: Sequence[Hit]) -> list[Hit]:
        if not hits:
            return []
        outputs = self._model.load().run([(query[:MAX_CHARS], _passage(hit)) for hit in hits])
        scores = [
            hit.score * math.exp(WEIGHT * logits.item())
            for hit, (_, (logits,)) in zip(hits, outputs, strict=True)
        ]
        scale = hits[0].score / max(scores)
        blended = [
            evolve(hit, score=scale * score) for hit, score in zip(hits, scores, strict=True)
        ]
        return sorted(blended, key=lambda hit: -hit.score)


def _passage(hit: Hit) -> str:
    said = hit if hit.layer == Layer.DERIVED or not hit.sources else hit.sources[0]
    return attributed(said.content[:MAX_CHARS], said.speaker)
