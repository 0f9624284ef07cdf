"""The local extractor: turns what users said into self-contained claims, in their own words."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from typing import cast

from attrs import frozen

from graphmem.model import Span
from graphmem.ports import Claim, ClaimKind, Turn
from graphmem.providers.local.labels import QUICK
from graphmem.providers.local.reader import Reader, Reading
from graphmem.providers.local.runtime import LocalModel
from graphmem.text import pronouns
from graphmem.text.answers import is_question, with_question
from graphmem.text.sentences import prose
from graphmem.text.wording import RECORD_OF_A_MOMENT

WORTH_IN_CONVERSATION = 0.12
WORTH_AS_A_CLAUSE = 0.5
# A statement that is handed over on its own was probably meant to be kept.
WORTH_ALONE = 0.01
MAX_SENTENCE_CHARS = 1200
LOOK_BACK, STILL_IN_MIND = 3, timedelta(hours=6)

_FORGET_THAT = re.compile(
    r"(?:(?:please|actually|oh|wait|no|sorry|just)\W+)*(?:forget|scratch|disregard|don't remember) "
    r"(?:about )?(?:that|this|what i (?:just )?(?:said|told you)|i said that)(?:\W+please)?\W*"
    r"|(?:算了|请你?|[，,])*(?:(?:忘掉|忘记|忘了|别记)(?:我?刚才?(?:说的话?|那句话?|那条)|这个|那个|这件事)"
    r"|把?我?刚才?(?:说的话?|那句话?|那条)(?:忘掉|忘了|删掉|删了|别记))[吧了]?\W*",
    re.IGNORECASE,
)
_ABOUT_MEMORY = re.compile(
    r"forget|remember|memory|erase|wipe|\bI (?:said|told|mentioned|gave)|\b(?:delete|remove) my\b"
    r"|on file|stored?\b|saved?\b|忘|记|说过|告诉|保存|删[掉除]我",
    re.IGNORECASE,
)
_REMEMBER = re.compile(
    r"(?:please )?(?:remember|note|keep in mind)(?: that\b|:)\s*|请?记住[，：]?", re.I
)
_ASKING = re.compile(
    r"[,;—]\s*(?:so |but |and )?(?:can|could|would|will|should|do|does|is|are|any|what|how|which"
    r"|where|when|why|who)\b|，(?=[^，]*$)",
    re.IGNORECASE,
)


@frozen
class _Sentence:
    turn: int
    span: Span
    text: str


class LocalExtractor:
    name = "local"

    def __init__(self, cache_dir: Path) -> None:
        self._model = LocalModel.tuned(cache_dir, QUICK)

    def fetch(self) -> None:
        self._model.fetch()

    def extract(self, turns: Sequence[Turn], before: Sequence[Turn]) -> list[Claim]:
        reader = Reader(self._model)
        sentences = list(_sentences(reader, [*before, *turns], len(before)))
        readings = reader.read([sentence.text for sentence in sentences])
        least = WORTH_ALONE if len(turns) == 1 and len(sentences) == 1 else WORTH_IN_CONVERSATION
        claims = []
        for sentence, reading in zip(sentences, readings, strict=True):
            if _FORGET_THAT.fullmatch(sentence.text):
                claims.append(Claim("", "forget", sentence.turn, sentence.span))
            elif reading.worth >= least:
                claims += _claims(reader, sentence, reading, turns[sentence.turn])
        return claims


def _sentences(reader: Reader, turns: Sequence[Turn], first: int) -> Iterator[_Sentence]:
    """The users' statements, each made to stand without the ones before it."""
    heard: list[tuple[str, Turn]] = []
    for index, turn in enumerate(turns):
        for position, (start, end) in enumerate(prose(turn.content) if turn.role != "tool" else []):
            text = turn.content[start:end]
            if len(text) > MAX_SENTENCE_CHARS or not any(c.isalnum() for c in text):
                continue
            if turn.role == "user":
                asked = heard[-1] if heard and not position else None
                answered = asked and _differ(asked[1], turn) and with_question(asked[0], text)
                if not answered:
                    start, end = _statement_part(turn.content, start, end)
                resolved = answered or _resolved(reader, turn.content[start:end], heard, turn)
                if resolved and index >= first:
                    yield _Sentence(index - first, (start, end), resolved)
                text = text if is_question(text) else resolved
            heard.append((text, turn))


def _resolved(reader: Reader, text: str, heard: list[tuple[str, Turn]], turn: Turn) -> str:
    if not pronouns.has_pronoun(text):
        return text
    recent = [h for h in heard[: -LOOK_BACK - 1 : -1] if turn.at - h[1].at <= STILL_IN_MIND]
    speakers = {turn.speaker, *(said.speaker for _, said in recent)}
    earlier = [
        pronouns.Said(
            sentence,
            [name for name in reading.names if name not in speakers],
            (said.speaker or "") if _differ(said, turn) else None,
        )
        for (sentence, said), reading in zip(
            recent, reader.read([sentence for sentence, _ in recent]), strict=True
        )
    ]
    return pronouns.resolve(text, earlier)


def _claims(reader: Reader, sentence: _Sentence, reading: Reading, turn: Turn) -> Iterator[Claim]:
    start, end = sentence.span
    divided = len(reading.clauses) > 1 and reading.kind != "forget"
    parts = reader.read([clause.text for clause in reading.clauses] if divided else [])
    if not parts or any(part.worth < WORTH_AS_A_CLAUSE for part in parts):
        yield _claim(sentence.text, reading, sentence.turn, sentence.span)
        return
    # A pronoun that was replaced moves every later clause by the same distance.
    shift = end - start - len(sentence.text)
    for clause, part in zip(reading.clauses, parts, strict=True):
        left, right = (min(max(start + at + shift, start), end) for at in clause.span)
        yield _claim(clause.text, part, sentence.turn, (left if clause.span[0] else start, right))


def _differ(one: Turn, other: Turn) -> bool:
    return (one.role, one.speaker) != (other.role, other.speaker)


def _statement_part(content: str, start: int, end: int) -> Span:
    """Without a leading "remember that"; of a question, only what is stated before it."""
    if asked_to_keep := _REMEMBER.match(content, start, end):
        start = asked_to_keep.end()
    if is_question(content[start:end]) and not re.search("forget|忘掉", content[start:end]):
        asking = _ASKING.search(content, start, end)
        end = asking.start() if asking and asking.start() - start > 4 else start
    return start, end


def _claim(text: str, reading: Reading, turn: int, span: Span) -> Claim:
    # Striking an item from a list or a draft is news about that list, not a request to forget.
    edit = reading.kind == "forget" and not _ABOUT_MEMORY.search(text)
    kind = "fact" if edit else cast(ClaimKind, reading.kind)
    return Claim(
        text, "event" if RECORD_OF_A_MOMENT.match(text) else kind, turn, span, reading.names
    )
