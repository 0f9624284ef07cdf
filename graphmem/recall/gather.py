"""Has Neo4j gather the pool that a search ranks. Vectors stay in the database."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from graphmem.ports import Vectors
from graphmem.recall.question import TASTES, Question
from graphmem.store import keywords
from graphmem.store.database import Run
from graphmem.store.schema import require_embedder
from graphmem.store.vectors import VectorSpace

SEEDS, WITH_NEIGHBOURS = 30, 12
SPARE = 10  # further seeds, for the places that patterns turn out to hold
HOP_SEEDS, MAX_ENTITY_DEGREE, MAX_HOPS = 3, 60, 40
FILTERED_FETCH = 1_000_000


@frozen
class Pool:
    """One entry a memory. `slots` is a turn's slot, or the list of those of a fact's sources."""

    ids: Sequence[str]
    cues: NDArray[np.int64]
    keywords: Sequence[str]
    speakers: Sequence[str | None]
    sessionless: NDArray[np.bool_]
    pattern_kinds: Sequence[str]  # empty for what is no pattern
    closeness: NDArray[np.float64]
    slots: Sequence[int | list[int]]
    near: frozenset[str]
    hops: Sequence[Sequence[str]]

    @cached_property
    def is_fact(self) -> NDArray[np.bool_]:
        return np.array([isinstance(slot, list) for slot in self.slots])

    def part(self, kept: NDArray[np.bool_]) -> "Pool":
        return evolve(
            self,
            ids=[*compress(self.ids, kept)],
            cues=self.cues[kept],
            keywords=[*compress(self.keywords, kept)],
            speakers=[*compress(self.speakers, kept)],
            sessionless=self.sessionless[kept],
            pattern_kinds=[*compress(self.pattern_kinds, kept)],
            closeness=self.closeness[kept],
            slots=[*compress(self.slots, kept)],
        )


def gather(
    run: Run,
    space: VectorSpace,
    question: Question,
    embedded: Callable[[], Vectors],
    only: dict[str, Any],
    limit: int,
) -> Pool | None:
    """The keyword index is asked first, while the question is still being `embedded`."""
    count, filtered = max(SEEDS, 2 * limit), bool(only["facets"] or only["window"])
    queries = [keywords.any_of(only["owners"], question.terms)]
    if required := keywords.date_terms(question.periods) or (
        question.asks_advice and sorted(TASTES)
    ):
        queries.append(f"+({keywords.any_of(only['owners'], required)}) {queries[0]}")
    fetch = FILTERED_FETCH if filtered else 2 * count
    worded = run("read/worded", queries=queries, only=only, count=count + SPARE, fetch=fetch)
    vector = embedded()
    nearest = dict(space.nearest(run, vector[None], only, count + SPARE)[0])
    rows = run(
        "read/pool",
        only=only,
        vector=space.parameter(vector),
        search={
            "seeds": [list(nearest), *(row["found"] for row in worded)],
            "count": count,
            "with_neighbours": max(WITH_NEIGHBOURS, limit),
            "hop_seeds": HOP_SEEDS,
            "filtered": filtered,
            "max_degree": MAX_ENTITY_DEGREE,
            "max_hops": MAX_HOPS,
        },
    )
    # A memory that is erased while it is read leaves a row of nulls.
    whole = [row for found in rows for row in found["rows"] if None not in (*row[:3], row[-1])]
    if not whole:
        return None
    [found] = rows
    require_embedder(found["store"], space.name)
    ids, cues, words, speakers, sessionless, kinds, scores, slots = zip(*whole, strict=True)
    # The index's score may be for a later chunk of a long turn. A turn may also lack a vector.
    cosines = [
        max(2 * (score or 0) - 1, nearest.get(key, -1))
        for key, score in zip(ids, scores, strict=True)
    ]
    closeness = np.maximum(space.closeness(np.array(cosines)), -0.5)
    return Pool(
        ids,
        np.array(cues),
        words,
        speakers,
        np.array(sessionless),
        kinds,
        closeness,
        slots,
        frozenset(nearest),
        found["hops"],
    )
