"""The store's vector space: embeds into it, and finds nearest neighbours in it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from neo4j.vector import Vector

from graphmem.errors import EmbedderMismatchError, GraphMemError, ProviderError
from graphmem.ports import Embedder, Vectors
from graphmem.store.database import Database, Run

OVERFETCH = 12
# Questions with their answers. How alike an embedder finds right and wrong pairs sets the scale
# on which its cosines are read, so that one ranking serves any embedder.
_PROBES = {
    "What does he do for a living?": "I have been a night nurse for six years.",
    "Which instrument is she learning?": "My cello lessons are going well.",
    "When is the invoice due?": "We have to pay the supplier by the ninth.",
    "Why did the build fail?": "The compiler ran out of memory on the test runner.",
    "Where did they go on holiday?": "We spent ten days hiking in the Azores.",
    "她养了什么宠物？": "我家的兔子今年三岁了。",
    "晚饭吃了什么？": "今晚做了番茄炒蛋和米饭。",
    "他的膝盖怎么了？": "打球扭伤了韧带，医生让我休息。",
}


def unit_vectors(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    try:
        vectors = np.asarray(embedder.embed(texts), dtype=np.float32)
    except GraphMemError:
        raise
    except Exception as error:
        raise ProviderError(f"the embedder {embedder.name!r} failed: {error}") from error
    if vectors.ndim != 2 or len(vectors) != len(texts):
        raise ProviderError(f"the embedder {embedder.name!r} must give one vector for each text")
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    if not (np.isfinite(lengths).all() and lengths.all()):
        raise ProviderError(f"the embedder {embedder.name!r} gave a zero or non-finite vector")
    unit: Vectors = vectors / lengths
    return unit


class VectorSpace:
    def __init__(self, database: Database, embedder: Embedder, store: dict[str, Any]) -> None:
        self.name = embedder.name
        self._database = database
        self._embedder = embedder
        self._store = store

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Unit vectors, checked to fit the store."""
        if not texts:
            return np.zeros((0, 1), np.float32)
        if "dimensions" not in self._store:
            self._measure()
        vectors = unit_vectors(self._embedder, texts)
        if vectors.shape[1] != self._store["dimensions"]:
            raise EmbedderMismatchError(
                f"{self.name!r} gave {vectors.shape[1]} dimensions, and the store has "
                f"{self._store['dimensions']}: run `graphmem reembed`"
            )
        return vectors

    def parameter(self, vector: Vectors) -> object:
        """A server that filters in its index also has vector values, which it need not convert."""
        return Vector.from_numpy(vector) if self._store["filtered_index"] else vector.tolist()

    def closeness(self, cosines: Any) -> Any:
        """Cosines rescaled: 0 is typical of unrelated texts, 1 of a question and its answer."""
        unrelated, related = self._store["unrelated_cosine"], self._store["related_cosine"]
        return (cosines - unrelated) / max(related - unrelated, 0.1)

    def _measure(self) -> None:
        questions, answers = np.split(
            unit_vectors(self._embedder, [*_PROBES, *_PROBES.values()]), 2
        )
        cosines, right = questions @ answers.T, np.eye(len(_PROBES), dtype=bool)
        self._store = self._database.write(
            "write/vector_space",
            embedder=self.name,
            measured={
                "dimensions": questions.shape[1],
                "unrelated_cosine": float(cosines[~right].mean()),
                "related_cosine": float(cosines[right].mean()),
            },
        )[0]["store"]

    def nearest(
        self, run: Run, vectors: Vectors, only: dict[str, Any], count: int
    ) -> list[list[tuple[str, float]]]:
        """For each vector, the ids and cosines of the nearest memories that `only` allows.

        What survives a filter out of the index's top results is the top of the filtered set.
        Where too little survives, we ask for more, and in the end scan the user's memories.
        """
        if self._store["filtered_index"]:
            name = "read/nearest_open" if only["open_at"] else "read/nearest_filtered"
            steps = [(name, count), (name, OVERFETCH * count)]
        else:
            steps = [("read/nearest_global", OVERFETCH * count)]
        found: list[list[tuple[str, float]]] = [[] for _ in vectors]
        short = list(range(len(vectors)))
        for name, fetch in [*steps, ("read/nearest_exact", 0)]:
            asked = [self.parameter(vectors[index]) for index in short]
            rows = run(name, vectors=asked, only=only, count=count, fetch=fetch)
            for index, row in zip(short, rows, strict=True):
                found[index] = [(memory_id, 2 * score - 1) for memory_id, score in row["found"]]
            short = [
                index
                for index, row in zip(short, rows, strict=True)
                if row.get("fetched", -1) >= fetch and len(row["found"]) < 0.7 * count
            ]
            if not short:
                break
        return found
