"""Follows a transcript as it grows, from where the last hook stopped."""

import json
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from graphmem.integrations.warm.folder import Json, replace_file, short_name
from graphmem.text.secrets import redact
from graphmem.transfer.claude_code import messages_of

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
        # Hashes of replies: those taken before their lines were written, and the latest.
        self._early: list[str] = saved.get("early", [])
        self._latest: str | None = saved.get("latest")

    def read_new(self, last_reply: str | None) -> list[Said]:
        """Claude Code may run the hook before it has written the reply, which the event holds."""
        said, reply = self._read(), (last_reply or "").strip()
        if not reply:
            return said
        wanted, deadline = short_name(reply), time.monotonic() + _LAG_SECONDS
        while not (written := self._latest == wanted or _ends_with(said, reply)):
            if time.monotonic() > deadline:
                break
            time.sleep(0.05)
            said += self._read()
        if not written:
            message_id = f"reply-{short_name(self._offset, redact(reply))}"
            message = {"id": message_id, "role": "assistant", "content": reply, "at": time.time()}
            said.append(Said(message, self._session_id, said[-1].branch if said else None))
            self._early.append(wanted)
        self._latest = wanted
        return said

    def save_cursor(self) -> None:
        """Call once what was read is safe."""
        place = {"offset": self._offset, "checksum": self._checksum}
        replies = {"early": self._early, "latest": self._latest}
        replace_file(self._cursor, json.dumps(place | replies))

    def _read(self) -> list[Said]:
        said: list[Said] = []
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            if self._checksum_before(file) != self._checksum:  # the file was rewritten
                self._offset = 0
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
        said = []
        for message in messages_of(record):
            reply = short_name(message["content"]) if message["role"] == "assistant" else None
            if reply in self._early and "tool_calls" not in message:
                self._early.remove(reply)
                continue
            self._latest = reply
            # The line's own session, as `graphmem import` has it: a resumed one repeats old lines.
            session_id = record.get("sessionId") or self._session_id
            said.append(Said(message, session_id, record.get("gitBranch") or None))
        return said


def _ends_with(said: list[Said], reply: str) -> bool:
    """A reply of several text blocks takes several lines."""
    last = said[-1].message if said else {}
    return last.get("role") == "assistant" and reply.endswith(last["content"] or "\0")
