"""Pairs that a shortlist would offer the judge: statements that only look related."""

import random
from collections.abc import Sequence

import numpy as np

from graphmem import Settings
from graphmem.ports import Vectors
from graphmem.providers.local.aim import aimed
from graphmem.providers.local.embedder import LocalEmbedder
from graphmem.settings import DEFAULT_EMBEDDER
from graphmem.store.vectors import unit_vectors
from training.corpus import Pair

NEAREST = 8
_embedded: dict[str, Vectors] = {}


def embed(texts: Sequence[str]) -> Vectors:
    if missing := [*set(texts) - _embedded.keys()]:
        embedder = LocalEmbedder(DEFAULT_EMBEDDER, Settings.load().cache_dir)
        _embedded.update(zip(missing, unit_vectors(embedder, missing), strict=True))
    return np.stack([_embedded[text] for text in texts])


def neighbours(
    new: Sequence[str], earlier: Sequence[str], count: int, rng: random.Random
) -> list[Pair]:
    """Some new statements, each with one of the earlier ones that are nearest to it."""
    chosen, stored = rng.choices(new, k=count), embed(earlier)
    found = []
    for text, aim in zip(chosen, aimed(DEFAULT_EMBEDDER, embed(chosen)), strict=True):
        near = [earlier[index] for index in np.argsort(-(stored @ aim))[:NEAREST]]
        found.append(
            Pair(rng.choice([other for other in near if other != text]), text, "unrelated")
        )
    return found
