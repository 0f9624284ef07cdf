"""Embeddings from an OpenAI-compatible server."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from graphmem.errors import ProviderError
from graphmem.providers.remote.line import batched, halves
from graphmem.providers.remote.openai_api import Route
from graphmem.text.tokens import estimate_tokens

DEFAULT_MODEL = "text-embedding-3-small"
TEXTS_A_REQUEST = 32
MAX_TOKENS = 8000
SHORTEST_CUT_CHARS = 200


class RemoteEmbedder:
    def __init__(self, source: Any, model: str, dimensions: int | None, timeout: float) -> None:
        # Without the URL: a server that moves to another port serves the same vector space.
        self.name = f"remote:{model}" + (f"@{dimensions}" if dimensions else "")
        self._model, self._dimensions = model, dimensions
        self._route = Route(f"the embedder {model!r}", source, "embeddings.create", timeout)
        self.line = self._route.line

    def embed(self, texts: Sequence[str]) -> ArrayLike:
        batches = batched([_clipped(text) for text in texts], TEXTS_A_REQUEST)
        vectors = self.line.map(self._request, batches, _smaller)
        sizes = {len(vector) for vector in vectors}
        if self._dimensions and sizes - {self._dimensions}:
            raise ProviderError(
                f"{self.line.name} gave {sorted(sizes)} dimensions, and embed_dim is "
                f"{self._dimensions}"
            )
        if len(sizes) > 1:
            raise ProviderError(f"{self.line.name} gave vectors of different sizes")
        return np.array(vectors, np.float32)

    async def _request(self, texts: Sequence[str]) -> list[list[float]]:
        response = await self._route.post(
            {"model": self._model, "input": list(texts)},
            {"encoding_format": "float"}
            | ({"dimensions": self._dimensions} if self._dimensions else {}),
        )
        try:
            rows = response.data
            if any(row.index for row in rows):  # some servers leave it out
                by_index = {row.index: row for row in rows}
                rows = [by_index[index] for index in range(len(rows))]
            if len(rows) == len(texts):
                return [[float(value) for value in row.embedding] for row in rows]
        except (AttributeError, KeyError, TypeError, ValueError):
            pass
        raise ProviderError(f"{self.line.name} did not give one vector for each text")


def _clipped(text: str) -> str:
    """The start of a long query stands for it, as with a local model. Empty input is refused."""
    while estimate_tokens(text) > MAX_TOKENS:
        text = text[: len(text) * 3 // 4]
    return text or " "


def _smaller(texts: Sequence[str]) -> list[Sequence[str]]:
    if len(texts) == 1 and len(texts[0]) > SHORTEST_CUT_CHARS:
        return [[texts[0][: len(texts[0]) // 2]]]
    return halves(texts)
