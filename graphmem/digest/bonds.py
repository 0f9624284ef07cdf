"""Where words end in a script with no spaces, learnt from the speaker's own text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from graphmem.text.tokens import UNSPACED

_PAIR = re.compile(f"(?=([0{UNSPACED}][{UNSPACED}]))")
_ONE_DIGIT = str.maketrans("123456789", "0" * 9)  # so that 3月 and 5月 are the same word


class Bonds:
    """Two characters are bound as far as each is seldom seen without the other."""

    def __init__(self, texts: Iterable[str]) -> None:
        said = "\n".join(texts).translate(_ONE_DIGIT)
        self._characters, self._pairs = Counter(said), Counter(_PAIR.findall(said))

    def is_whole(self, gram: str, texts: Sequence[str]) -> bool:
        """Whether, in most texts that have it, neither end belongs more to the word beside it."""
        places = [text.translate(_ONE_DIGIT).partition(gram) for text in texts if gram in text]
        cuts = sum(
            self._is_tighter(before[-1:] + gram[0], gram[:2])
            or self._is_tighter(gram[-1] + after[:1], gram[-2:])
            for before, _, after in places
        )
        return 2 * cuts < len(places)

    def _is_tighter(self, pair: str, other: str) -> bool:
        return self._pairs[pair] >= self._pairs[other] and self._bond(pair) > self._bond(other)

    def _bond(self, pair: str) -> float:
        count = self._pairs[pair]
        return count and count * count / (self._characters[pair[0]] * self._characters[pair[1]])
