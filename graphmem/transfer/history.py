"""Tells which kind of chat history a file is, and reads it."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from datetime import tzinfo
from typing import IO

from graphmem.errors import InvalidInputError, LimitError
from graphmem.transfer import chatgpt, claude_code, mem0, message_lists
from graphmem.transfer.document import Node, values_in
from graphmem.transfer.said import Said, name_in, time_in

MOST_BYTES = 2 << 30
_CONVERSATIONS = re.compile(r"(?:^|/)conversations(?:-\d+)?\.json$")


def read_history(name: str, file: IO[bytes], zone: tzinfo) -> tuple[str, list[Said]]:
    """The format's name, and the messages in the file's own order."""
    values = [value for part in _parts(name, file) for value in values_in(*part)]
    if not values:
        raise InvalidInputError(f"{name} is empty")
    records = [record for value in values for record in _records(value, len(values))]
    if records and records[0].has("record") and records[0].value["record"] == "header":
        raise records[0].error("an export must have one record a line, as it was written")
    kind = next(filter(None, map(_format_of, records)), None)
    if records and not kind:
        raise records[0].error(
            "this is not a graphmem export, a list of messages (each with a role and content), "
            "a ChatGPT export, a Claude Code transcript or a mem0 dump"
        )
    kind = kind or "messages"
    return kind, list(_READERS[kind](records, zone))


def _parts(name: str, file: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    size = file.seek(0, 2)
    file.seek(0)
    is_zip = file.read(2) == b"PK"
    file.seek(0)
    if not is_zip:
        _require_room(name, size)
        yield name, file.read()
        return
    try:
        with zipfile.ZipFile(file) as archive:
            members = [m for m in archive.infolist() if _CONVERSATIONS.search(m.filename)]
            if not members:
                raise InvalidInputError(f"{name} is a zip with no conversations.json in it")
            _require_room(name, sum(member.file_size for member in members))
            for member in members:
                yield f"{name}: {member.filename}", archive.read(member)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InvalidInputError(f"{name} is not a zip that can be read: {error}") from None


def _require_room(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise LimitError(f"{name} holds {size:,} bytes; the limit is {MOST_BYTES:,}. Split it")


def _records(value: Node, values: int) -> list[Node]:
    """A list holds records, unless it is one of several lists of messages: a conversation."""
    if not isinstance(value.value, list):
        return [value]
    items = value.items()
    is_conversation = values > 1 and bool(items) and _format_of(items[0]) == "messages"
    return [value] if is_conversation and items[0].has("role") else items


def _format_of(record: Node) -> str | None:
    if record.has("mapping"):
        return "chatgpt"
    if record.has("memory", *mem0.LISTS) and not record.has("content", "messages"):
        return "mem0"
    if record.has("role", "messages") or (isinstance(record.value, list) and record.value):
        return "messages"
    if record.has("type") and record.has("sessionId", "uuid", "leafUuid", "snapshot"):
        return "claude-code"
    return None


def _read_transcript(records: Iterable[Node], zone: tzinfo) -> Iterator[Said]:
    reader, workspaces = claude_code.Reader(), dict[str, str]()
    for record in records:
        with record.blamed():
            if not record.has("type"):
                raise record.error("a line of a Claude Code transcript is an object with a type")
            for message in reader.messages_of(record.value):
                at, session_id = time_in(message, zone, "at"), name_in(record.value, "sessionId")
                # A session's shell wanders, and the folder that it began in is its project.
                workspace = workspaces.setdefault(session_id, name_in(record.value, "cwd"))
                yield Said(record, message, at, session_id, workspace_id=workspace)


_READERS: dict[str, Callable[[Iterable[Node], tzinfo], Iterator[Said]]] = {
    "messages": message_lists.read,
    "chatgpt": chatgpt.read,
    "claude-code": _read_transcript,
    "mem0": mem0.read,
}
