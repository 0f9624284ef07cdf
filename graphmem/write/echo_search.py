"""Finds the turns of the assistant or a tool that may echo statements which are being erased."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import chain

from attrs import frozen

from graphmem.inputs import Scope
from graphmem.store import keywords
from graphmem.store.database import Run
from graphmem.text.echoes import Statement, terms_needed
from graphmem.text.sentences import sentences
from graphmem.text.tokens import terms

Echoes = list[tuple[str, Statement]]  # with a turn's id
_PAGE = 2000


@frozen
class ByKeywords:
    """One query of the keyword index a statement: for a few."""

    read: Run
    scope: Scope

    def find(self, statements: Mapping[str, Statement]) -> Echoes:
        echoes = [{"statement": text, "keywords": self._query(text)} for text in statements]
        rows = self.read("read/echoing", scope=self.scope.key, echoes=echoes)
        return [(row["memory_id"], statements[row["statement"]]) for row in rows]

    def blanked(self) -> None:
        """Neo4j keeps its index up to date."""

    def _query(self, statement: str) -> str:
        """An echo matches whichever way its terms are paired. Asking for several ways keeps one
        common word from bringing in much of the scope.
        """
        words = [*dict.fromkeys(terms(statement))][: keywords.MAX_QUERY_TERMS]
        orders = (words, words[1:] + words[:1], words[::2] + words[1::2])
        return " ".join(f"+({keywords.most_of(self.scope.owner, order)})" for order in orders)


class ByReading:
    """One pass over the turns that will stay: for many, as each query grows with the scope."""

    def __init__(self, read: Run, scope: Scope, doomed: Collection[str]) -> None:
        self._sentences = [
            (turn_id, content[start:end])
            for turn_id, content in _replies(read, scope)
            if turn_id not in doomed
            for start, end in sentences(content)
        ]
        self._holding = defaultdict[str, set[int]](set)
        for number, (_, sentence) in enumerate(self._sentences):
            for term in terms(sentence):
                self._holding[term].add(number)
        self._found: set[int] = set()

    def find(self, statements: Mapping[str, Statement]) -> Echoes:
        """Each sentence is given once, however many statements it echoes."""
        self._found, echoes = set(), []
        for statement in statements.values() if self._sentences else ():
            for number in self._with_most_of(statement.terms) - self._found:
                turn_id, sentence = self._sentences[number]
                if statement.is_echoed_in(sentence, set(terms(sentence))):
                    self._found.add(number)
                    echoes.append((turn_id, statement))
        return echoes

    def blanked(self) -> None:
        """Call once what was last found is committed."""
        for number in self._found:
            for term in terms(self._sentences[number][1]):
                self._holding[term].discard(number)

    def _with_most_of(self, wanted: Collection[str]) -> set[int]:
        sets = sorted((self._holding.get(term, set()) for term in wanted), key=len)
        needed = terms_needed(len(sets))
        # A sentence with enough of the terms has one of the rarest, so the others add none.
        rare = sets[: len(sets) - needed + 1]
        counts = Counter(chain.from_iterable(rare))
        candidates = set(counts)
        for common in sets[len(rare) :]:
            counts.update(common & candidates)
        return {number for number, count in counts.items() if count >= needed}


def _replies(read: Run, scope: Scope) -> Iterator[tuple[str, str]]:
    after = -1
    while rows := read("read/replies", scope=scope.key, after=after, count=_PAGE):
        yield from ((row["memory_id"], row["content"]) for row in rows)
        after = rows[-1]["slot"]
