"""Reads ChatGPT's conversations.json. A conversation is a tree, of which one branch was kept."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, tzinfo
from typing import Any

from graphmem.transfer.document import Node
from graphmem.transfer.said import Said, name_in, time_in

_CITATION = re.compile(
    r"\ue200(?:cite|filecite|navlist|i)\ue202[^\ue200\ue201]*\ue201|【[^【】†]{1,20}†[^【】]*】"
)
_NOT_SHOWN = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context")


def read(records: Iterable[Node], zone: tzinfo) -> Iterator[Said]:
    for record in records:
        fields = record.fields()
        if "mapping" not in fields:
            raise record.error("a ChatGPT conversation needs a mapping")
        branch = _branch(record)
        with record.blamed():
            session_id = name_in(fields, "conversation_id", "id") or next(iter(branch), "")
            begun, at = time_in(fields, zone, "create_time"), None
        for key, node in branch.items():
            if node.value.get("message") is not None:
                with node["message"].blamed():
                    # An answer's stamp can be just before its question's, and the tree knows best.
                    own = time_in(node["message"].fields(), zone, "create_time")
                    at = max(filter(None, (own, at)), default=None)
                    if message := _message(node["message"]):
                        yield Said(node["message"], message | {"id": key}, at or begun, session_id)


def _branch(conversation: Node) -> dict[str, Node]:
    """From the root to the last message shown. Edited prompts and redone answers are left out."""
    mapping = conversation["mapping"]
    nodes = mapping.fields()
    key = conversation.value.get("current_node") or _newest_leaf(mapping)
    branch: dict[str, Node] = {}
    referrer = conversation
    while key:
        if not isinstance(key, str) or key not in nodes:
            raise referrer.error(f"it refers to {key!r}, which is not in the mapping")
        if key in branch:
            raise referrer.error("this message is its own ancestor")
        referrer = branch[key] = mapping[key]
        key = referrer.fields().get("parent")
    return dict(reversed(branch.items()))


def _newest_leaf(mapping: Node) -> str | None:
    parents = {str(mapping[key].fields().get("parent")) for key in mapping.value}

    def written(key: str) -> float:
        with mapping[key].blamed():
            at = time_in(_inner(mapping[key], "message"), UTC, "create_time")
        return at.timestamp() if at else 0

    leaves = [key for key in reversed(mapping.value) if key not in parents]
    return max(leaves or mapping.value, key=written, default=None)


def _message(node: Node) -> dict[str, Any] | None:
    author, content = _inner(node, "author"), _inner(node, "content")
    hidden = _inner(node, "metadata").get("is_visually_hidden_from_conversation")
    role = author.get("role")
    if hidden or content.get("content_type") in _NOT_SHOWN:
        return None
    parts = node["content"]["parts"].items() if content.get("parts") else []
    texts = [part.value.get("text") if part.has("text") else part.value for part in parts]
    texts = texts or [content.get("text") or content.get("result")]
    text = "\n".join(text for text in texts if isinstance(text, str) and text)
    recipient = node.value.get("recipient")
    if role == "assistant" and recipient not in (None, "all"):  # said to a tool, not to the user
        return {"role": "tool", "name": f"to {recipient}", "content": text}
    if role == "assistant":
        text = _CITATION.sub("", text)
    return {"role": role, "content": text, "name": author.get("name") if role == "tool" else None}


def _inner(node: Node, key: str) -> dict[str, Any]:
    return {} if node.fields().get(key) is None else node[key].fields()
