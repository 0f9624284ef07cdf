"""JSON and JSON Lines, read so that any value can say which line it is on."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from attrs import frozen

from graphmem.errors import InvalidInputError

_BLANK = re.compile(r"[ \t\r\n]*")
_BETWEEN = re.compile(r"[ \t\r\n,:]*")
_decode = json.JSONDecoder().raw_decode


class BadRecordError(InvalidInputError):
    """Its message already names the file and the line."""


@frozen(eq=False)
class Source:
    name: str
    text: str
    first_line: int = 1

    def line_at(self, offset: int) -> int:
        return self.first_line + self.text.count("\n", 0, offset)


@frozen(eq=False)
class Node:
    """A value, reached by `steps` from the top-level value at `offset`."""

    value: Any
    source: Source
    offset: int
    steps: tuple[str | int, ...] = ()

    def __getitem__(self, step: str | int) -> "Node":
        return Node(self.value[step], self.source, self.offset, (*self.steps, step))

    def items(self) -> list["Node"]:
        if not isinstance(self.value, list):
            raise self.error("a list was expected here")
        return [self[index] for index in range(len(self.value))]

    def fields(self) -> dict[str, Any]:
        if not isinstance(self.value, dict):
            raise self.error(f"a JSON object was expected here, not {json.dumps(self.value):.40}")
        return self.value

    def has(self, *keys: str) -> bool:
        return isinstance(self.value, dict) and any(key in self.value for key in keys)

    @property
    def place(self) -> str:
        offset, path = self.offset, ""
        for step in self.steps:
            offset = _offset_of(self.source.text, offset, step)
            path += f"[{step}]" if isinstance(step, int) else f".{step}"
        line = f"{self.source.name}, line {self.source.line_at(offset)}"
        return f"{line} ({path.removeprefix('.')})" if path else line

    def error(self, fault: object) -> BadRecordError:
        return BadRecordError(f"{self.place}: {fault}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Adds this value's place to any complaint about input."""
        try:
            yield
        except BadRecordError:
            raise
        except InvalidInputError as fault:
            raise self.error(fault) from None


def values_in(name: str, data: bytes, first_line: int = 1) -> Iterator[Node]:
    """The top-level values: one for JSON, one a line for JSON Lines."""
    try:
        source = Source(name, data.decode("utf-8-sig"), first_line)
    except UnicodeDecodeError as error:
        line = first_line + error.object.count(b"\n", 0, error.start)
        raise BadRecordError(f"{name}, line {line}: not UTF-8. Save the file as UTF-8") from None
    offset = _after(_BLANK, source.text, 0)
    while offset < len(source.text):
        try:
            value, end = _decode(source.text, offset)
        except (ValueError, RecursionError) as error:
            raise _not_json(source, offset, error) from None
        yield Node(value, source, offset)
        offset = _after(_BLANK, source.text, end)


def _not_json(source: Source, offset: int, error: Exception) -> BadRecordError:
    fault, found = "it is nested too deeply, or has too long a number", offset
    if isinstance(error, json.JSONDecodeError):
        last = len(source.text.rstrip())
        fault, found = error.msg.removesuffix(" at").removesuffix(" starting"), min(error.pos, last)
        if error.pos >= last or fault == "Unterminated string":
            fault = "it is cut short"
    line, start = source.line_at(found), source.line_at(offset)
    begun = f", in the value that starts on line {start}" if start != line else ""
    return BadRecordError(f"{source.name}, line {line}: not valid JSON: {fault}{begun}")


def _after(pattern: re.Pattern[str], text: str, offset: int) -> int:
    found = pattern.match(text, offset)
    return found.end() if found else offset


def _offset_of(text: str, container: int, step: str | int) -> int:
    """Where a member starts. The parser keeps no positions, so a complaint walks to its own."""

    def passed(offset: int) -> tuple[Any, int]:
        value, end = _decode(text, offset)
        return value, _after(_BETWEEN, text, end)

    offset = _after(_BLANK, text, container + 1)
    if isinstance(step, int):
        for _ in range(step):
            offset = passed(offset)[1]
        return offset
    found = container
    while text[offset] != "}":
        key, offset = passed(offset)
        found = offset if key == step else found
        offset = passed(offset)[1]
    return found
