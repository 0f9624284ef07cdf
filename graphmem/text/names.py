"""Names that spelling alone gives away: capitalised words and identifiers."""

import re
from collections.abc import Iterable

from graphmem.text.tokens import STOP_WORDS, fold

_WORD = r"[A-ZÀ-ÖØ-Þ][A-Za-zÀ-ɏ0-9]*+(?:[-.&][A-Za-zÀ-ɏ0-9]++)*+(?:\+\+|#)?"
_RUN = re.compile(rf"(?<![A-Za-zÀ-ɏ0-9'’]){_WORD}(?: (?:of |de |van |von )?(?!I\b){_WORD})*")
_EDGES = re.compile(r"^(?:(?:the|my) |[在到去从和与跟是的](?=..))|(?:['’]s|[的了])$", re.IGNORECASE)
_NOT_NAMES = STOP_WORDS | frozenset(
    """monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays
    thursdays fridays saturdays sundays january february march april may june july august
    september october november december ok okay user yes 用户 我们""".split()
)
MAX_NAME_CHARS = 80


def capitalised(sentence: str) -> list[str]:
    """A lone capitalised word that opens the sentence shows nothing, and is left out."""
    return [
        match[0]
        for match in _RUN.finditer(sentence)
        if match.start() or not match[0].isalpha() or not match[0].istitle()
    ]


def tidy(names: Iterable[str]) -> tuple[str, ...]:
    """Distinct names, without those that are part of a longer one."""
    trimmed = (
        _EDGES.sub("", name.strip(" \t,.;:!?\"'“”，。：；！？、《》「」()（）")) for name in names
    )
    by_key = {
        fold(name): name
        for name in trimmed
        if 1 < len(name) <= MAX_NAME_CHARS and not name.isdigit() and fold(name) not in _NOT_NAMES
    }
    return tuple(
        name for key, name in by_key.items() if not any(key in other != key for other in by_key)
    )
