"""Reads OpenAI-style messages: a flat run of them, or conversations that each hold a list."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import tzinfo
from typing import Any

from graphmem.inputs import fingerprint
from graphmem.text.secrets import redact_messages
from graphmem.transfer.document import Node
from graphmem.transfer.said import Said, belonging, time_in

_TIMES = ("at", "memory_at", "timestamp", "created_at", "createdAt", "create_time", "time", "date")
_SESSIONS = ("session_id", "conversation_id", "thread_id")


def read(records: Iterable[Node], zone: tzinfo) -> Iterator[Said]:
    openings = Counter[str]()
    for record in records:
        if not (record.has("messages") or isinstance(record.value, list)):
            yield _said(record, zone, {})
            continue
        outer = record.value if record.has("messages") else {}
        messages = (record["messages"] if outer else record).items()
        with record.blamed():
            shared, at = belonging(outer, *_SESSIONS, "id"), time_in(outer, zone, *_TIMES)
        if messages and "session_id" not in shared:
            # Named by how it opens, which stays the same as the conversation grows.
            asked = next((m for m in messages if m.fields().get("role") == "user"), messages[0])
            opening = fingerprint(redact_messages([asked.value]), str(at or ""))
            openings[opening] += 1
            shared["session_id"] = f"import-{fingerprint(opening, openings[opening])}"
        for message in messages:
            said = _said(message, zone, shared)
            at = said.at = said.at or at
            yield said


def _said(node: Node, zone: tzinfo, shared: dict[str, Any]) -> Said:
    with node.blamed():
        fields = node.fields()
        return Said(
            node, fields, time_in(fields, zone, *_TIMES), **shared | belonging(fields, *_SESSIONS)
        )
