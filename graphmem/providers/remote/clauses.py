"""Decides whether some clauses of a sentence say what a model claims that they say. Pure.

A claim may differ from its clauses in two ways only: a pronoun is replaced by something that was
mentioned, or it starts with the subject that it shares with an earlier clause.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from graphmem.model import Span
from graphmem.providers.remote.words import PRONOUNS, QUALIFIERS, in_order, words
from graphmem.text.answers import is_question
from graphmem.text.sentences import trimmed

MAX_REFERENT_WORDS = 10
_BREAK = re.compile(
    r"(?<=[，；])|(?<=[,;])(?!\d)|(?<=[^,;\s])(?= (?:and|but|so(?= I\b)|because|[—–-]) )", re.I
)
_OPENER = re.compile(
    r"(?:(?:(?:and|but|so|because|actually|btw|by the way|fyi)(?=[\s,:])"
    r"|(?:well|oh|ok|okay|hi|hey)(?=,| I\b)|(?:please )?(?:remember|note)(?: that\b|(?=[:,]))"
    r"|而且|并且|但是?|不过|所以|因为|另外|对了|其实|请?记住|[—–-](?=\s))[\s,:，：]*)*",
    re.IGNORECASE,
)
# A clause like these changes what the rest of its sentence means, and cannot be left out.
_GOVERNS = re.compile(
    r"\b(?:if|unless|suppose|imagine|pretend|wish|dreamt?|dreamed|said|says|told|claims?|thinks?"
    r"|thought|doubt|maybe|perhaps|except|kidding|joking|not really|not any ?more|used to)\b"
    r"|^(?:in|on|at|as|for|from|until|till|when|whenever|while|during|before|after|back|since|once"
    r"|starting|only|last|next|this (?:week|month|year)|yesterday|today|tomorrow|according)\b"
    r"|\bago\b|如果|假如|假设|要是|除非|除了|的话|时候|听说|据说|[他她]说|说[，：]|以为|梦|可能|也许"
    r"|开玩笑|^(?:以前|之前|曾经|[去明前今]年|[上下这本]个?[周月]|[昨今明]天)",
    re.IGNORECASE,
)
_CONTRAST = re.compile(r"but\b|但|不过", re.IGNORECASE)
_ASKS = re.compile(
    r"(?:am|is|are|was|were|do|does|did|can|could|should|would|will|have|what|which|who|where"
    r"|when|why|how)\b",
    re.IGNORECASE,
)
_SUBJECTS = PRONOUNS | {"i", "my", "we", "our", "you", "your"}


def bare_words(text: str) -> list[str]:
    """Without an opening "and", "by the way" or "remember that"."""
    return words(without_opener(text))


def without_opener(text: str) -> str:
    return _OPENER.sub("", text, count=1)


class Sentence:
    """One sentence of a turn. A run is a range of its clauses."""

    def __init__(self, content: str, span: Span) -> None:
        self.span, self.text = span, content[span[0] : span[1]]
        cuts = [span[0], *(match.start() for match in _BREAK.finditer(content, *span)), span[1]]
        pieces = (trimmed(content, start, end) for start, end in pairwise(cuts))
        self.clauses = [(start, end) for start, end in pieces if start < end]
        self._content = content
        self._texts = [content[start:end] for start, end in self.clauses]
        self._words = [bare_words(text) for text in self._texts]
        self._governing = [
            index for index, text in enumerate(self._texts) if _GOVERNS.search(without_opener(text))
        ]
        self.whole = range(len(self.clauses))
        # Of a question, only the clauses before the asking state anything.
        self.stated = self.whole
        if is_question(self.text):
            asking = (i for i in self.whole if _ASKS.match(without_opener(self._texts[i])))
            self.stated = range(next(asking, len(self.clauses) - 1))

    def span_of(self, run: range) -> Span:
        return self.clauses[run.start][0], self.clauses[run.stop - 1][1]

    def text_of(self, run: range) -> str:
        return self._content[slice(*self.span_of(run))]

    def saying(self, claim: list[str], context: Sequence[list[str]]) -> Iterator[range]:
        """The runs that say `claim`. `context` holds the words of the sentences before."""
        allowed = set(claim) | PRONOUNS
        for first in self.stated:
            for last in range(first, min(first + len(claim) + 1, self.stated.stop)):
                if not allowed.issuperset(self._words[last]):
                    break
                run = range(first, last + 1)
                if self._words[first] and self._is_free(run) and self._says(run, claim, context):
                    yield run
                    break

    def stands_alone(self, run: range) -> bool:
        """Whether the run means the same without the rest of the sentence."""
        return self._is_free(run) and (
            not any(self._words[: run.start]) or self._has_subject(run.start)
        )

    def _is_free(self, run: range) -> bool:
        return all(index in run or index not in self.stated for index in self._governing)

    def _has_subject(self, index: int) -> bool:
        opening = without_opener(self._texts[index])[:1]
        return opening.isupper() or not _SUBJECTS.isdisjoint(self._words[index][:1])

    def _says(self, run: range, claim: list[str], context: Sequence[list[str]]) -> bool:
        said = bare_words(self.text_of(run))
        context = [*context, [word for clause in self._words[: run.start] for word in clause]]
        if self.stands_alone(run) and _same_but_for_pronouns(said, claim, context):
            return True
        return any(
            _same_but_for_pronouns([*shared, *said], claim, context)
            for shared in self._shared_openings(run.start)
        )

    def _shared_openings(self, index: int) -> Iterator[list[str]]:
        """In "I'm allergic to nuts and figs", "figs" may follow "I'm allergic to"."""
        lender = next((i for i in range(index - 1, -1, -1) if self._has_subject(i)), 0)
        before = [word for clause in self._words[lender:index] for word in clause]
        contrast = _CONTRAST.match(self._texts[index])
        for length in range(1, min(len(self._words[lender]), len(before) - 1) + 1):
            splits_subject = before[length - 1] == "my" or before[length] == "'s"
            if not splits_subject and (contrast or QUALIFIERS.isdisjoint(before[length:])):
                yield before[:length]
        # A Chinese clause needs no subject, and "a dog barks" has one that we cannot see.
        if before and QUALIFIERS.isdisjoint(before) and len(self._words[index]) > 3:
            yield []


def _same_but_for_pronouns(said: list[str], claim: list[str], context: Sequence[list[str]]) -> bool:
    if said == claim or PRONOUNS.isdisjoint(said):
        return said == claim
    return all(
        change == "equal"
        or (end - start == 1 and said[start] in PRONOUNS and _mentioned(claim[left:right], context))
        for change, start, end, left, right in SequenceMatcher(
            None, said, claim, autojunk=False
        ).get_opcodes()
    )


def _mentioned(referent: list[str], context: Sequence[list[str]]) -> bool:
    referent = referent[:-1] if referent[-1:] == ["'s"] else referent
    return (
        0 < len(referent) <= MAX_REFERENT_WORDS
        and referent[-1] not in _SUBJECTS
        and QUALIFIERS.isdisjoint(referent)
        and not {"i", "you", "be", "have"} & set(referent)
        and any(in_order(referent, sentence) for sentence in context)
    )
