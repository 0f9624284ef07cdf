"""Whether a sentence says again what a statement said."""

import math
import re
from functools import cached_property

from attrs import evolve, frozen

from graphmem.text.names import capitalised, tidy
from graphmem.text.tokens import HAS_UNSPACED, fold, terms

_SHARE = 0.6
_TELLING_WORDS = 4  # any fewer also meet by chance
_NUMBER_OR_IDENTIFIER = re.compile(r"\d|\w[-_./@\\]\w|\w[+#]|[a-z][A-Z]")
_CLAUSE = re.compile(r"[^,;:()\u2013\u2014、]+")
_FILLER = re.compile(r"\b(?:user|now|still|currently)\b|用户|现在|目前")
# The listener as someone who is told about, rather than asked, supposed or advised.
_LISTENER = re.compile(
    r"(?P<unsure>\b(?:if|whether|would|could|can|will)\s|^\s*(?:do|did|are|have)\s|如果|要是|假如)?"
    r"(?:\b(?:your?|user)\b(?!'d|'ll| (?:can|could|should|might|may|would)\b)(?:'\w+)?"
    r"|(?:[你您]|用户)(?!可以|可能|应该|是否))"
)
_CHOICE = re.compile(r"吗|还是.*\?")
_NO_LEAD = re.compile(r"^\s*(?:(?:i|we|he|she|it|they|like|if|is)\b|[我他她它])|\byou\b|[你您]")


def terms_needed(count: int) -> int:
    """How many of a statement's terms any echo has."""
    return max(1, math.ceil(_SHARE * count))


def _words(text: str) -> list[str]:
    """In order, and so without the n-grams."""
    return [term for term in terms(text) if len(term) == 1 or not HAS_UNSPACED.match(term)]


@frozen(slots=False)
class Statement:
    text: str
    terms: frozenset[str]
    commonplace: bool = False  # its words alone may meet by chance

    @classmethod
    def of(cls, text: str) -> "Statement":
        return cls(fold(text).rstrip(".!。 "), frozenset(terms(text)))

    @classmethod
    def out_of_context(cls, text: str, *, named: bool = False) -> "Statement":
        """For turns that do not answer it. `named`: it is known to hold a name."""
        statement = cls.of(text)
        # The space lets a word that opens the statement count as a name.
        telling = named or _NUMBER_OR_IDENTIFIER.search(text) or tidy(capitalised(f" {text}"))
        return evolve(statement, commonplace=not telling and statement.size < _TELLING_WORDS)

    @cached_property
    def words(self) -> list[str]:
        return _words(_FILLER.sub(" ", self.text)) or _words(self.text)

    @cached_property
    def size(self) -> float:
        """In words, of about two characters where a script has no spaces."""
        return sum(0.5 if HAS_UNSPACED.match(word) else 1 for word in self.words)

    def is_echoed_in(self, sentence: str, said: set[str]) -> bool:
        """`said` holds the sentence's terms. Most of ours must be there; of a commonplace,
        they must also be quoted, lead a clause or be said of the listener.
        """
        if len(self.terms & said) < terms_needed(len(self.terms)):
            return False
        if not self.commonplace:
            return True
        sentence = fold(sentence)
        return self.text in sentence or any(
            self._leads(clause[0]) or self._is_said_of_listener(clause[0], sentence[clause.end() :])
            for clause in _CLAUSE.finditer(sentence)
            if not _CHOICE.search(clause[0])
        )

    def _leads(self, clause: str) -> bool:
        """As in "PIN 4921 is saved". One word must be the whole clause."""
        said = _words(clause)
        opening = said[: len(self.words)] if self.size > 1 else said
        return opening == self.words and not _NO_LEAD.search(clause)

    def _is_said_of_listener(self, clause: str, rest: str) -> bool:
        words, slack = set(self.words), 2 if self.size > 1 else 0
        for listener in _LISTENER.finditer(clause):
            after = _words(clause[listener.end() :])
            if listener["unsure"] or not words & set(after[: 1 + slack]):
                continue
            before = _words(clause[: listener.start()])[-len(words) :]
            near = before + (after + _words(rest))[: len(words) + slack]
            # The last word tends to be the value: "you like drinking coffee" is not about tea.
            if self.words[-1] in near or (words >= set(after) and "?" not in clause):
                return True
        return False
