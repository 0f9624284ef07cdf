"""Holds a model's facts against what was really said. Pure.

The model picks and classifies. Its wording is kept only if the quoted clauses say the same;
otherwise the speaker's own words are stored in its place.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from attrs import frozen

from graphmem.model import Span
from graphmem.ports import ClaimKind, Turn
from graphmem.providers.remote.clauses import Sentence, bare_words, without_opener
from graphmem.providers.remote.words import GLUE, QUALIFIERS, words
from graphmem.text import pronouns
from graphmem.text.answers import with_question
from graphmem.text.names import capitalised, tidy
from graphmem.text.sentences import prose
from graphmem.text.tokens import HAS_UNSPACED, terms

MAX_SENTENCE_CHARS = 4000
MAX_CLAIM_CHARS = 1200
LOOK_BACK = 8
# A fact with fewer of its keywords in the quoted sentences is invented, not just reworded.
LEAST_SHARED = 1 / 3
_THE_USER = re.compile(r"\buser\b|用户", re.IGNORECASE)
_ASKS_TO_FORGET = re.compile(
    r"(?:^|\b(?:please|you|just|to) )(?:forget|erase|delete|remove|wipe|disregard|scratch"
    r"|(?:don['’]t|do not|stop) (?:remember|stor|keep|sav)\w*)\b"
    r"|(?<![别要能我])忘[掉记了]|(?<![别要能我])删[掉除了]|(?:别|不要|不用)再?(?:记|保存)",
    re.IGNORECASE,
)
_FORGET_WORDS = frozenset(
    words(
        """forget erase delete remove wipe disregard scratch do not remember store keep save please
        can could you just about that this it what I said told last ?
        算请把刚才说话那这个句条件事忘掉记删除别不要用保存吧"""
    )
)
_SWAPPED = {"i": "you", "you": "i", "my": "your", "your": "my"}


@frozen
class Supported:
    text: str
    span: Span


class Source:
    """A turn, and the turns before it."""

    def __init__(self, turn: Turn, before: Sequence[Turn]) -> None:
        self.turn, self._before = turn, [said for said in before if said.role != "tool"][-2:]

    @cached_property
    def spans(self) -> list[Span]:
        """Its sentences, without code, logs and walls of text."""
        return [(a, b) for a, b in prose(self.turn.content) if b - a <= MAX_SENTENCE_CHARS]

    def find(self, quote: str) -> list[Span]:
        """Each place where the quote stands, whatever its case, spacing and quotation marks."""
        letters = [
            "[\"'‘’“”]" if letter in "\"'‘’“”" else re.escape(letter)
            for letter in "".join(quote.split()).strip(".,!。，！")
        ]
        pattern = re.compile(r"\s*+".join(letters), re.IGNORECASE)
        return [match.span() for match in pattern.finditer(self.turn.content)] if letters else []

    def support(self, text: str, kind: ClaimKind, quoted: Sequence[Span]) -> list[Supported] | None:
        """What may be stored for a fact. None if the quote has nothing to do with it."""
        touched = {
            index: Sentence(self.turn.content, span)
            for index, span in enumerate(self.spans)
            if _overlaps(span, quoted)
        }
        if kind == "forget":
            return [found for sentence in touched.values() for found in _request(sentence, quoted)]
        claim = bare_words(text)
        faithful = [
            Supported(text, sentence.span_of(run))
            for index, sentence in touched.items()
            for run in sentence.saying(claim, self._context(index))
            if _overlaps(sentence.span_of(run), quoted)
        ]
        if 0 in touched and not (faithful and len(claim) > 2):
            faithful = self._answer(text, touched[0]) or faithful
        found = faithful or (self._own_words(text, touched) if touched else [])
        return found and [each for each in found if _is_a_statement(each.text)]

    def _answer(self, text: str, sentence: Sentence) -> list[Supported]:
        """A short answer, joined with the question that came before it."""
        question, asker = self._heard(0)[-1] if self._heard(0) else ("", self.turn)
        statement = self._is_other(asker) and with_question(question, sentence.text)
        if not statement or not _keywords(text) & _keywords(statement):
            return []
        if len(words(sentence.text)) > 2 and not _keywords(text) & _keywords(question):
            return []
        ours, theirs = set(words(statement)), set(words(text))
        same = (
            _keywords(text) == _keywords(statement)
            and set(words(sentence.text)) <= theirs <= ours | GLUE
            and QUALIFIERS.isdisjoint(ours)
        )
        return [Supported(text if same else statement, sentence.span)]

    def _own_words(self, text: str, touched: dict[int, Sentence]) -> list[Supported] | None:
        wanted = _keywords(text)
        said = " ".join(sentence.text for sentence in touched.values())
        translated = bool(HAS_UNSPACED.search(text)) != bool(HAS_UNSPACED.search(said))
        if not translated and len(wanted & _keywords(said)) < LEAST_SHARED * max(len(wanted), 1):
            return None
        found, missing = [], set(wanted)
        for index, sentence in sorted(
            touched.items(), key=lambda item: -len(wanted & _keywords(item[1].text))
        ):
            sharing = [
                number
                for number in sentence.stated
                if translated or missing & _keywords(sentence.text_of(range(number, number + 1)))
            ]
            if not sharing:
                continue
            run = range(sharing[0], sharing[-1] + 1)
            if not (sentence.stands_alone(run) and len(words(sentence.text_of(run))) > 2):
                run = sentence.stated
            own = sentence.text_of(run).rstrip(",;，；")
            own = without_opener(own) if run.start else own
            found.append(Supported(self._resolved(own, index), sentence.span_of(run)))
            missing -= _keywords(own)
        return found

    def _resolved(self, text: str, index: int) -> str:
        earlier = [
            pronouns.Said(
                sentence,
                tidy(capitalised(sentence)),
                (turn.speaker or "") if self._is_other(turn) else None,
            )
            for sentence, turn in self._heard(index)[:-4:-1]
        ]
        return pronouns.resolve(text, earlier)

    def _context(self, index: int) -> list[list[str]]:
        """The words before a sentence, with "my" and "your" as its speaker would say them."""
        context = []
        for sentence, turn in self._heard(index):
            said = words(sentence)
            if self._is_other(turn):
                said = [_SWAPPED.get(word, word) for word in said]
            context.append([*words(f"{turn.speaker}'s" if turn.speaker else ""), *said])
        return context

    def _heard(self, index: int) -> list[tuple[str, Turn]]:
        own = self.spans[max(0, index - LOOK_BACK) : index]
        here = [(self.turn.content[start:end], self.turn) for start, end in own]
        return [*self._earlier_sentences, *here][-LOOK_BACK:]

    @cached_property
    def _earlier_sentences(self) -> list[tuple[str, Turn]]:
        return [
            (turn.content[start:end], turn)
            for turn in self._before
            for start, end in prose(turn.content)[-LOOK_BACK:]
        ]

    def _is_other(self, turn: Turn) -> bool:
        return (turn.role, turn.speaker) != (self.turn.role, self.turn.speaker)


def _request(sentence: Sentence, quoted: Sequence[Span]) -> Iterator[Supported]:
    """A request to forget archives memories, so it must be asked for in so many words."""
    touched = [number for number, span in enumerate(sentence.clauses) if _overlaps(span, quoted)]
    asking = [
        number
        for number in touched
        if _ASKS_TO_FORGET.search(without_opener(sentence.text_of(range(number, number + 1))))
    ]
    if asking:
        run = range(touched[0], touched[-1] + 1)
        text = sentence.text_of(run).rstrip(",;，；")
        names_nothing = _FORGET_WORDS.issuperset(bare_words(text))
        yield Supported("" if names_nothing else text, sentence.span_of(run))


def _is_a_statement(text: str) -> bool:
    least = 3 if HAS_UNSPACED.search(text) else 2
    return len(text) <= MAX_CLAIM_CHARS and len(bare_words(text)) >= least


def _keywords(text: str) -> set[str]:
    return set(terms(_THE_USER.sub(" ", text)))


def _overlaps(span: Span, others: Sequence[Span]) -> bool:
    """`others` are in order, and do not overlap each other."""
    first = bisect_right(others, span[0], key=lambda other: other[1])
    return first < len(others) and others[first][0] < span[1]
