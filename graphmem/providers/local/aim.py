"""Turns a claim's vector towards the memories that it may change.

"I do all my coding in Neovim" is not very like "My editor is Sublime Text". A small network,
trained on the judge's corpus, closes that gap for the default embedder.
"""

from functools import cache
from pathlib import Path

import numpy as np

from graphmem.ports import Vectors
from graphmem.settings import DEFAULT_EMBEDDER

WEIGHTS = Path(__file__).with_name("weights") / "aim.safetensors"


@cache
def _layers() -> dict[str, Vectors]:
    from safetensors.numpy import load_file

    return {name: tensor.astype(np.float32) for name, tensor in load_file(WEIGHTS).items()}


def aimed(embedder: str, vectors: Vectors) -> Vectors:
    """Any other embedder's vectors come back as they are."""
    if embedder != DEFAULT_EMBEDDER:
        return vectors
    layers = _layers()
    centred = vectors - layers["mean"]
    turned = centred @ layers["direct"] + np.maximum(centred @ layers["inner"], 0) @ layers["outer"]
    unit: Vectors = turned / np.linalg.norm(turned, axis=1, keepdims=True)
    return unit
