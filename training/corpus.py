"""Reads the corpus files, whose format corpus/README.md gives."""

import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from attrs import frozen

from graphmem.providers.local.labels import KINDS, RELATIONS

FOLDER = Path(__file__).with_name("corpus")
LETTERS = {name[0].upper(): name for name in RELATIONS}
MARKUP = re.compile(r"(\s*//\s*|\s*/\^\s*|[\[\]{}])")


@frozen
class Pair:
    earlier: str
    new: str
    relation: str


@frozen
class Sentence:
    text: str
    kind: str
    names: list[tuple[int, int]]
    subjects: list[tuple[int, int]]
    claim_starts: dict[int, bool]  # offset: whether the claim shares the subject


def is_held_out(text: str) -> bool:
    """One line in twenty calibrates the models, and never trains them."""
    return zlib.crc32(text.encode()) % 20 == 0


def files(folder: str) -> list[Path]:
    return sorted((FOLDER / folder).glob("*.txt"))


def _lines(paths: Iterable[Path]) -> Iterator[list[str]]:
    for path in paths:
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.strip():
                yield [part.strip() for part in line.split("|")]


def pairs(paths: Iterable[Path] = ()) -> list[Pair]:
    return list(
        dict.fromkeys(
            Pair(labelled[2:].strip(), new, LETTERS[labelled[0]])
            for new, *earlier in _lines(paths or files("judge"))
            for labelled in earlier
        )
    )


def sentences() -> list[Sentence]:
    return [_parse(kind, marked) for kind, marked in _lines(files("reader"))]


def bystanders() -> list[str]:
    return [text for [text] in _lines(files("bystanders"))]


def _parse(kind: str, marked: str) -> Sentence:
    if kind not in KINDS:
        raise ValueError(f"unknown kind {kind!r} before {marked!r}")
    text, opened, starts = "", {}, {}
    spans: dict[str, list[tuple[int, int]]] = {"]": [], "}": []}
    for piece in MARKUP.split(marked):
        mark = piece.strip()
        if mark in ("[", "{"):
            opened["]" if mark == "[" else "}"] = len(text)
        elif mark in spans:
            spans[mark].append((opened[mark], len(text)))
        elif mark in ("//", "/^"):
            text += " " if text[-1].isascii() else ""
            starts[len(text)] = mark == "/^"
        else:
            text += piece
    return Sentence(text, kind, spans["]"], spans["}"], starts)
