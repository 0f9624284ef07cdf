"""The caller's own SentenceTransformer, as an Embedder."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from graphmem.errors import SettingsError


class TransformerEmbedder:
    """It is named as `embed_model` would name it, so that both open the same store."""

    def __init__(self, model: Any) -> None:
        config = getattr(getattr(model, "transformers_model", None), "config", None)
        source = getattr(config, "name_or_path", None) or model.model_card_data.base_model
        if not source:
            raise SettingsError(
                "embed=: this SentenceTransformer does not say where it came from; wrap it in an "
                "object with a `name` and a method `embed`"
            )
        self.name = str(Path(source).resolve()) if Path(source).is_dir() else str(source)
        if model.truncate_dim:
            self.name += f"@{model.truncate_dim}"
        self._model = model
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str]) -> ArrayLike:
        with self._lock:  # its tokenizer is not thread-safe
            return np.asarray(self._model.encode(list(texts), show_progress_bar=False))
