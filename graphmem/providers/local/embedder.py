"""Any sentence-transformers model: as ONNX on a CPU, on torch where there is a GPU."""

import shutil
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from graphmem.providers.local.labels import QUICK
from graphmem.providers.local.runtime import LocalModel

PINNED = {QUICK.base: QUICK.revision}  # which is also the default embedder


class LocalEmbedder:
    def __init__(self, name: str, cache_dir: Path, device: str = "auto") -> None:
        self.name = str(Path(name).resolve()) if Path(name).is_dir() else name
        self._model = LocalModel(cache_dir, "embedder", self.name, PINNED.get(name, ""))
        self._device = device
        self._lock = threading.Lock()

    def fetch(self) -> None:
        self._model.fetch()

    def embed(self, texts: Sequence[str]) -> ArrayLike:
        with self._lock:  # a shared transformers tokenizer raises "Already borrowed"
            if self._on_torch is not None:
                return np.asarray(self._on_torch.encode(list(texts), show_progress_bar=False))
        return np.concatenate([outputs[0] for _, outputs in self._model.load().run(texts)])

    @cached_property
    def _on_torch(self) -> Any:
        device = self._device
        if device == "auto":
            device = "cuda" if _has_cuda() else "cpu"
        if device == "cpu" and self._model.fetch():
            return None
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(self.name, revision=PINNED.get(self.name), device=device).float()


def _has_cuda() -> bool:
    if not shutil.which("nvidia-smi"):  # asking torch costs seconds
        return False
    import torch

    return bool(torch.cuda.is_available())
