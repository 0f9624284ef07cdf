"""Follows a transcript as it grows, from where the last hook stopped."""

import json
import re
import time
import zlib
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO, NamedTuple

from graphmem.text.secrets import redact
from graphmem.transfer.claude_code import Reader
from graphmem.transfer.warm_folder import Json, write_json

_LAG_SECONDS = 0.5
_CHECKED_BYTES = 1024


class Said(NamedTuple):
    message: Json
    session_id: str
    branch: str | None


class Transcript:
    def __init__(self, path: Path, cursor: Path, session_id: str) -> None:
        self._path, self._cursor, self._session_id = path, cursor, session_id
        saved = json.loads(cursor.read_bytes()) if cursor.exists() else {}
        self._offset: int = saved.get("offset", 0)
        self._checksum: int = saved.get("checksum", 0)
        self._reader = Reader(saved.get("prompt_id", ""))
        # Names the reply that was taken before it was written. It may have been erased since.
        self._early_ids: list[str] = saved.get("early_ids", [])
        if saved.get("early_id"):  # an older version's cursor
            self._early_ids = [saved["early_id"]]

    def read_new(self, last_reply: str | None) -> list[Said]:
        """Claude Code may run the hook before it has written the reply, which the event holds."""
        said, reply = self._read(), (last_reply or "").strip()
        deadline = time.monotonic() + _LAG_SECONDS
        while reply and not _ends_with(said, reply):
            if time.monotonic() > deadline:
                return said + self._unwritten(reply, said)
            time.sleep(0.05)
            said += self._read()
        return said

    def _unwritten(self, reply: str, said: list[Said]) -> list[Said]:
        """If even its prompt is not written yet, the reply is left to the next hook."""
        if not any(one.message["role"] == "user" for one in said):
            return []
        reply = _without_written_blocks(reply, said)
        message: Json = self._reader.reply(reply) | {"at": time.time()}
        self._early_ids = [message["id"], *self._line_ids(reply)]
        return [said[-1]._replace(message=message)]

    def _line_ids(self, text: str) -> set[str]:
        """The event joins a reply's blocks, so each of them is known again by its lines."""
        lines = filter(str.strip, redact(text).splitlines())
        return {self._reader.reply(line)["id"] for line in lines}

    def _was_taken_early(self, message: Json) -> bool:
        early = set(self._early_ids)
        return _is_reply(message) and (
            message["id"] in early or self._line_ids(message["content"]) <= early
        )

    def save_cursor(self) -> None:
        """Call once what was read is safe."""
        place = {"path": str(self._path), "offset": self._offset, "checksum": self._checksum}
        ids = {"prompt_id": self._reader.prompt_id, "early_ids": self._early_ids}
        write_json(self._cursor, place | ids)

    def _read(self) -> list[Said]:
        said: list[Said] = []
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            if self._checksum_before(file) != self._checksum:  # the file was rewritten
                self._offset, self._reader = 0, Reader()
            file.seek(self._offset)
            for line in file:
                try:
                    said += self._said_on(json.loads(line))
                except (ValueError, RecursionError):
                    if not line.endswith(b"\n"):  # still being written
                        break
                self._offset += len(line)
            self._checksum = self._checksum_before(file)
        return said

    def _checksum_before(self, file: BinaryIO) -> int:
        start = file.seek(max(0, self._offset - _CHECKED_BYTES))
        return zlib.crc32(file.read(self._offset - start))

    def _said_on(self, record: Json) -> list[Said]:
        # The line's own session, as `graphmem import` has it: a resumed one repeats old lines.
        return [
            Said(message, record.get("sessionId") or self._session_id, record.get("gitBranch"))
            for message in self._reader.messages_of(record)
            if not (self._early_ids and self._was_taken_early(message))
        ]


def drop_stale_cursors(cursors: Path) -> None:
    """A cursor lasts as long as its transcript: without it, erased turns would be stored again."""
    for cursor in cursors.glob("*.json"):
        with suppress(FileNotFoundError):  # another session is ending too
            if not Path(json.loads(cursor.read_bytes())["path"]).exists():
                cursor.unlink()


def _is_reply(message: Json) -> bool:
    return message["role"] == "assistant" and "tool_calls" not in message


def _without_written_blocks(reply: str, said: list[Said]) -> str:
    """The transcript may already end with the reply's first blocks."""
    blocks = [*takewhile(_is_reply, (one.message for one in reversed(said)))][::-1]
    for first in range(len(blocks)):
        written = r"\s+".join(re.escape(block["content"]) for block in blocks[first:])
        if match := re.match(rf"{written}\s*\n", reply):
            return reply[match.end() :]
    return reply


def _ends_with(said: list[Said], reply: str) -> bool:
    """A reply of several text blocks takes several lines."""
    last = said[-1].message if said else {}
    return last.get("role") == "assistant" and reply.endswith(last["content"] or "\0")
