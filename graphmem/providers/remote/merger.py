"""A chat model joins two statements of one fact, and its wording is checked."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from graphmem.errors import ProviderError
from graphmem.providers.remote.chat import Chat
from graphmem.providers.remote.words import GLUE, PRONOUNS, QUALIFIERS, in_order, words

logger = logging.getLogger("graphmem")
INSTRUCTIONS = """Join the statements into one short statement that says all that they say.
Use only their own words, in their order and language. Keep every name, number, date and negation.
Add nothing. Reply with JSON only: {"merged": <text>}"""
_MAY_GO = GLUE | PRONOUNS | {"i", "my", "have", "有"}


class ChatMerger:
    def __init__(self, chat: Chat) -> None:
        self._chat = chat

    def merge(self, pieces: Sequence[str]) -> str | None:
        try:
            [merged] = self._chat.line.map(self._request, [pieces], split=lambda _: [])
        except ProviderError as error:  # joining the pieces loses nothing, so the write goes on
            logger.warning("statements are joined as they are: %s", error)
            return None
        return merged if says_the_same(merged, pieces) else None

    async def _request(self, pieces: Sequence[str]) -> list[str]:
        merged = await self._chat.ask(INSTRUCTIONS, {"statements": list(pieces)}, "merged", str)
        return [" ".join(merged.split())]


def says_the_same(merged: str, pieces: Sequence[str]) -> bool:
    """Every word of each piece in order, no other, and the same subject, numbers and negations."""
    whole, parts = words(merged), [words(piece) for piece in pieces]
    return (
        all(in_order(_content(part), whole) for part in parts)
        and (Counter(whole) - Counter(chain(*parts))).keys() <= GLUE
        and whole[:1] in [part[:1] for part in parts]
        # Joined with a denial or a wish, a plain statement could become one too.
        and all(QUALIFIERS.intersection(part) == QUALIFIERS.intersection(whole) for part in parts)
        and _keeps_neighbours(whole, parts)
    )


def _keeps_neighbours(whole: list[str], parts: list[list[str]]) -> bool:
    """Whether each "I", "not" and number is still followed by what followed it."""
    neighbours = {pair for part in parts for pair in pairwise(part)}
    last_words = {word for part in parts for word in part[-1:]}
    return all(
        (word, following) in neighbours or (word in last_words and word not in QUALIFIERS)
        for word, following in pairwise(whole)
        if word == "i" or word in QUALIFIERS or word[-1].isdigit()
    )


def _content(part: list[str]) -> list[str]:
    return [word for word in part if word not in _MAY_GO]
