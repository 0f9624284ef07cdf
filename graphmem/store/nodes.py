"""The properties that make a memory findable."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from graphmem.inputs import fingerprint
from graphmem.ports import Vectors
from graphmem.store import keywords
from graphmem.store.database import Run
from graphmem.store.vectors import VectorSpace
from graphmem.text.cues import cues
from graphmem.text.dates import mentions
from graphmem.text.periods import around
from graphmem.text.sentences import chunks
from graphmem.text.times import NEVER
from graphmem.text.tokens import terms
from graphmem.text.wording import attributed

# A turn's slot is its session's number, then its position: neighbours differ by one.
POSITION_BITS = 24


def first_slot(scope: str, session_id: str) -> int:
    return int(fingerprint(scope, session_id)[:9], 16) << POSITION_BITS


def sortable(at: datetime) -> str:
    return f"{at:%Y%m%dT%H%M%S%f}"


def sort_key(at: datetime, arrival: int, memory_id: str) -> str:
    """Orders memories by when they were said, and ties by arrival."""
    return f"{sortable(at)}.{arrival:012}.{memory_id[:8]}"


def text_properties(owner: str, content: str, role: str, at: datetime) -> dict[str, Any]:
    """Everything that is derived from a memory's text. `at` is in the user's time zone."""
    dates = mentions(content, at)
    named = dates[0].period if dates else None
    days = [around(at, "day"), *filter(None, [named])]
    return {
        "content": content,
        "keywords": keywords.indexed(owner, terms(content) + keywords.date_terms(days)),
        "cues": cues(content, role, at, named),
    }


def embed_turns(space: VectorSpace, turns: Sequence[tuple[str, str | None]]) -> list[Vectors]:
    """For each content and speaker, one vector a chunk."""
    pieces = [[attributed(piece, speaker) for piece in chunks(text)] for text, speaker in turns]
    vectors, embedded = space.embed([piece for some in pieces for piece in some]), []
    for some in pieces:
        embedded.append(vectors[: len(some)])
        vectors = vectors[len(some) :]
    return embedded


def store_vectors(run: Run, vectors: dict[str, Vectors]) -> None:
    if vectors:
        rows = [{"memory_id": key, "vectors": some.tolist()} for key, some in vectors.items()]
        run("write/vectors", memories=rows, never=NEVER)
