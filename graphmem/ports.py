"""What an embedder, an extractor and a judge must offer. Any of them can be injected."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal, Protocol

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike, NDArray

from graphmem.model import Span

Vectors = NDArray[np.float32]
ClaimKind = Literal["profile", "fact", "event", "intention", "procedure", "forget"]


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Identifies the vector space. A store refuses an embedder with another name."""

    def embed(self, texts: Sequence[str]) -> ArrayLike:
        """One vector a text, all of one size."""


@frozen
class Turn:
    """One message. `at` is in the user's time zone; `speaker` is the message's `name`."""

    content: str
    role: str
    at: datetime
    speaker: str | None = None


@frozen
class Claim:
    """A self-contained statement, citing `span` in the turn at index `turn`.

    A "forget" claim with empty text means whatever the speaker said last.
    """

    text: str
    kind: ClaimKind
    turn: int
    span: Span
    entities: tuple[str, ...] = ()


class Extractor(Protocol):
    @property
    def name(self) -> str: ...

    def extract(self, turns: Sequence[Turn], before: Sequence[Turn]) -> Sequence[Claim]:
        """The claims in `turns`, in order. `before` holds earlier turns, as context only."""


@frozen
class Pair:
    earlier: str
    new: str


class Judge(Protocol):
    @property
    def name(self) -> str: ...

    def judge(self, pairs: Sequence[Pair]) -> Sequence[Mapping[str, float]]:
        """For each pair, the probability of each way that `new` may bear on `earlier`.

        The keys: unrelated, supplement, override, negate, forget, duplicate, merge, temporal
        and conflict. A missing key counts as zero. A claim's likeliest targets come first.
        """


class Merger(Protocol):
    def merge(self, pieces: Sequence[str]) -> str | None:
        """One statement that loses nothing, or None to have the pieces joined as they are."""
