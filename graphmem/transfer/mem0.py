"""Reads what mem0's `get_all` returns. Each memory becomes a turn, and is judged like any other."""

from collections.abc import Iterable, Iterator
from datetime import tzinfo

from graphmem import limits
from graphmem.inputs import checked_text, fingerprint
from graphmem.transfer.document import Node
from graphmem.transfer.said import Said, belonging, name_in, time_in

LISTS = ("results", "memories")
_KEPT = ("categories", "expiration_date")


def read(records: Iterable[Node], zone: tzinfo) -> Iterator[Said]:
    for record in records:
        key = next(filter(record.has, LISTS), None)
        for node in record[key].items() if key else [record]:
            with node.blamed():
                yield _said(node, zone)


def _said(node: Node, zone: tzinfo) -> Said:
    fields = node.fields()
    text = checked_text(fields.get("memory"), "memory", limits.MESSAGE_CHARS)
    # mem0 rewrites a memory in place: the text dates from its last update, and is a new message.
    at, key = time_in(fields, zone, "updated_at", "created_at"), name_in(fields, "id")
    message = {
        "role": fields.get("role") or "user",
        "content": text,
        "name": name_in(fields, "actor_id") or None,
        "id": f"{key}/{fingerprint(at.timestamp())[:8]}" if key and at else key or None,
    }
    said = Said(node, message, at, **belonging(fields, "run_id", "session_id"))
    said.metadata |= {name: fields[name] for name in _KEPT if fields.get(name)}
    return said
