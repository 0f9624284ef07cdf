"""Where sentences, chunks and restatements lie in a text. Everything is a span of the original."""

import re
from collections.abc import Iterable

from graphmem.model import Span
from graphmem.text.echoes import Statement
from graphmem.text.tokens import estimate_tokens, terms

_END = re.compile(
    r"(?<![.!?])[.!?]++[\"')\u201d\u2019]*+(?=\s|[\u4e00-\u9fff])|[。！？]++[”」）]*+|\n"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Inc|Ltd|Co|Corp|Bros|vs|approx|Gen|Rev|Ave"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|[A-HJ-Z])|\b[A-Za-z]\.[A-Za-z])\.\Z"
)
_NEW_SUBJECT = re.compile(r"\s+(?:I|My|We|Our|She|He|It|They|The)\b(?!\.)")
_FENCED = re.compile(r"(```|~~~).*?(?:\1|\Z)", re.DOTALL)
_MACHINE_LINE = re.compile(
    r"""^[ \t]*+(?:
      (?:def|class|import|from|const|let|var|func|fn|public|private|return|package|\#include)
        \s[^\n]*[(){}=;:][ \t]*$
    | (?:import\s[\w.]+(?:\sas\s\w+)?|from\s[\w.]+\simport\s.+)$
    | (?:Traceback\s\(|File\s"|at\s[\w.$<>]+\s?\(|[\w.]*(?:Error|Exception):|\$\s|>>>\s|npm\sERR).*
    | \[?(?:\d{4}-\d\d-\d\d[T\s])?[\d:.,Z]*+\]?[ \t]*+\[?(?:DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL)\b.*
    | (?:SELECT|INSERT|UPDATE|CREATE)\s.*\b(?:FROM|INTO|SET|TABLE)\b.*
    | [\w.\[\]"']++[ \t]*+[-+]?=[ \t]*\S.* | [{}<].* | \#\s.* | //.* | .*(?:[{}]|\);)[ \t]*$
    )""",
    re.MULTILINE | re.VERBOSE,
)
CHUNK_TOKENS = 200


def trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())


def sentences(text: str) -> list[Span]:
    spans, start = [], 0
    for match in _END.finditer(text):
        end = match.end()
        if _ABBREVIATION.search(text, max(0, end - 9), end) and not _NEW_SUBJECT.match(text, end):
            continue
        spans.append(trimmed(text, start, end))
        start = end
    spans.append(trimmed(text, start, len(text)))
    return [(start, end) for start, end in spans if start < end]


def blank(text: str, spans: Iterable[Span]) -> str:
    """The text with spaces in place of the spans, so that every other span stays where it is."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * len(characters[start:end])
    return "".join(characters)


def cut(text: str, spans: Iterable[Span]) -> str:
    """The text without the spans; empty if no word is left."""
    kept, position = [], 0
    for start, end in [*sorted(spans), (len(text), len(text))]:
        if any(character.isalnum() for character in text[position:start]):
            kept.append(text[position:start].strip())
        position = max(position, end)
    return " ".join(kept)


def prose(text: str) -> list[Span]:
    """The sentences that are neither code nor logs."""
    text = blank(text, (match.span() for match in _FENCED.finditer(text)))
    return sentences(blank(text, (match.span() for match in _MACHINE_LINE.finditer(text))))


def chunks(text: str) -> list[str]:
    """Pieces short enough to embed whole, broken between sentences where possible."""
    if estimate_tokens(text) <= CHUNK_TOKENS:
        return [text]
    pieces, size = [""], 0
    for start, end in sentences(text):
        step = (end - start) * CHUNK_TOKENS // estimate_tokens(text[start:end])
        for offset in range(start, end, step):
            part = text[offset : min(offset + step, end)]
            if size and size + estimate_tokens(part) > CHUNK_TOKENS:
                pieces.append("")
                size = 0
            pieces[-1] += part + " "
            size += estimate_tokens(part)
    return pieces


def restatements(text: str, statements: Iterable[Statement]) -> list[Span]:
    """The sentences of `text` that say again what one of the statements said."""
    wanted = list(statements)
    return [
        (start, end)
        for start, end in (sentences(text) if wanted else [])
        if (said := set(terms(text[start:end])))
        and any(statement.is_echoed_in(text[start:end], said) for statement in wanted)
    ]
