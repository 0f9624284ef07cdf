"""Finds the turns of the assistant or a tool that may echo statements which are being erased."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from itertools import chain

from graphmem.inputs import Scope
from graphmem.store import keywords
from graphmem.store.database import Run
from graphmem.text.echoes import terms_needed
from graphmem.text.tokens import terms

# From statements to pairs of a turn's id and a statement.
EchoSearch = Callable[[Collection[str]], list[tuple[str, str]]]
_PAGE = 2000


def by_keywords(read: Run, scope: Scope) -> EchoSearch:
    """One query of the keyword index a statement: for a few."""

    def search(statements: Collection[str]) -> list[tuple[str, str]]:
        echoes = [{"statement": text, "keywords": _query(scope.owner, text)} for text in statements]
        rows = read("read/echoing", scope=scope.key, echoes=echoes)
        return [(row["memory_id"], row["statement"]) for row in rows]

    return search


def _query(owner: str, statement: str) -> str:
    """An echo matches whichever way its terms are paired. Asking for several ways keeps one common
    word from bringing in much of the scope.
    """
    words = [*dict.fromkeys(terms(statement))][: keywords.MAX_QUERY_TERMS]
    orders = (words, words[1:] + words[:1], words[::2] + words[1::2])
    return " ".join(f"+({keywords.most_of(owner, order)})" for order in orders)


def by_reading(read: Run, scope: Scope, doomed: Collection[str]) -> EchoSearch:
    """One pass over the turns that will stay: for many, as each query grows with the scope."""
    holding = defaultdict[str, set[str]](set)
    for turn_id, content in _replies(read, scope):
        for term in () if turn_id in doomed else terms(content):
            holding[term].add(turn_id)

    def turns_for(statement: str) -> list[str]:
        sets = sorted((holding.get(term, set()) for term in set(terms(statement))), key=len)
        needed = terms_needed(len(sets))
        # A turn with enough of the terms has one of the rarest, so the common ones add no turn.
        rare = sets[: len(sets) - needed + 1]
        found = Counter(chain.from_iterable(rare))
        candidates = set(found)
        for common in sets[len(rare) :]:
            found.update(common & candidates)
        return [turn_id for turn_id, count in found.items() if count >= needed]

    return lambda statements: [
        (turn_id, text) for text in (statements if holding else ()) for turn_id in turns_for(text)
    ]


def _replies(read: Run, scope: Scope) -> Iterator[tuple[str, str]]:
    after = -1
    while rows := read("read/replies", scope=scope.key, after=after, count=_PAGE):
        yield from ((row["memory_id"], row["content"]) for row in rows)
        after = rows[-1]["slot"]
