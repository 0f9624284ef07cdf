"""Reads sentences with the quick model: their kind, their names, and where their claims divide."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from attrs import frozen

from graphmem.model import Span
from graphmem.providers.local.judge import softmax
from graphmem.providers.local.labels import KINDS
from graphmem.providers.local.runtime import LocalModel, Output
from graphmem.text.names import capitalised, tidy
from graphmem.text.tokens import HAS_UNSPACED

_JOINS = re.compile(r"(?:(?:and|but|also|plus)\b,?\s*|而且|并且|另外|但是?|不过)*", re.IGNORECASE)
_MAY_DIVIDE = re.compile(r"[,;，；]\s*|\s(?=(?:and|but|plus)\b)")
_HAS_SUBJECT = re.compile(r"(?:i|my|we|our|she|he|they|the)\b|[我她他]", re.IGNORECASE)
_LEANS_BACK = re.compile(r"\b(?:it|its|that|this|she|he|they|them)\b|[她他它这那]", re.IGNORECASE)
# A sentence left whole loses nothing; one cut wrongly says what nobody said.
SURE_LOGIT = 2.0
_LETTER = re.compile(r"[A-Za-zÀ-ɏ0-9]")


@frozen
class Clause:
    text: str
    span: Span


@frozen
class Reading:
    """`worth` is the probability that the sentence is more than chat."""

    worth: float
    kind: str
    names: tuple[str, ...]
    clauses: list[Clause]


class Reader:
    """Serves one write, and reads no sentence twice."""

    def __init__(self, model: LocalModel) -> None:
        self._model = model
        self._readings: dict[str, Reading] = {}

    def read(self, sentences: Sequence[str]) -> list[Reading]:
        if unread := [*dict.fromkeys(text for text in sentences if text not in self._readings)]:
            for text, output in zip(unread, self._model.load().run(unread), strict=True):
                self._readings[text] = _reading(text, output)
        return [self._readings[text] for text in sentences]


def _reading(text: str, output: Output) -> Reading:
    encoding, (_, kind_logits, tag_logits) = output
    kinds = softmax(kind_logits[0])
    tokens = [
        (span, tags) for span, tags in zip(encoding.offsets, tag_logits[0], strict=True) if span[1]
    ]

    def runs(tag: int) -> list[str]:
        grouped = (
            list(run) for on, run in groupby(tokens, key=lambda token: token[1][tag] > 0) if on
        )
        return [_whole_words(text, run[0][0][0], run[-1][0][1]) for run in grouped]

    starts = {}
    for joint in _MAY_DIVIDE.finditer(text):
        tags = next((tags for (_, end), tags in tokens if end > joint.end()), None)
        if tags is not None and tags[1] > SURE_LOGIT and abs(tags[2]) > SURE_LOGIT:
            starts[joint.end()] = bool(tags[2] > 0)
    return Reading(
        worth=1 - float(kinds[0]),
        kind=KINDS[1 + int(kinds[1:].argmax())],
        names=tidy([*runs(0), *capitalised(text)]),
        clauses=_clauses(text, starts, next(iter(runs(3)), "")),
    )


def _whole_words(text: str, start: int, end: int) -> str:
    start += text[start].isspace()
    while start and _LETTER.match(text, start - 1) and _LETTER.match(text, start):
        start -= 1
    while _LETTER.match(text, end - 1) and _LETTER.match(text, end):
        end += 1
    return text[start:end]


def _clauses(text: str, starts: dict[int, bool], subject: str) -> list[Clause]:
    """`starts` says, for each later claim, whether it borrows the subject."""
    whole = [Clause(text, (0, len(text)))]
    if not starts:
        return whole
    clauses, bounds = [], [0, *starts, len(text)]
    for start, end in pairwise(bounds):
        words = _JOINS.sub("", text[start:end], count=1).strip(" ,;，；.。")
        chinese = bool(HAS_UNSPACED.search(words))
        if len(words) < 4 or (start and _LEANS_BACK.search(words)):
            return whole
        if starts.get(start) and not _HAS_SUBJECT.match(words):
            if not subject or subject not in text[:start]:
                return whole
            words = subject + ("" if chinese else " ") + words
        stop = "" if words[-1] in "!！" else "。" if chinese else "."
        clauses.append(Clause(words[0].upper() + words[1:] + stop, (start, end)))
    return clauses
