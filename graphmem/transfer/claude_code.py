"""Reads a Claude Code transcript as OpenAI-style messages. Light, since the hook imports it."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from graphmem import limits
from graphmem.errors import InvalidInputError
from graphmem.text.secrets import redact

Message = dict[str, Any]

# Filed as the user's or the assistant's, but written by the host or by another agent.
_NOT_SAID = (
    "isMeta",
    "isSidechain",
    "isCompactSummary",
    "isApiErrorMessage",
    "isVisibleInTranscriptOnly",
)
_HOST_TAG = re.compile(
    r"<(system-reminder|command-(?:name|message|args|contents)|local-command-\w+|bash-\w+"
    r"|ide_\w+|task-notification|user-prompt-submit-hook)>"
)
_INTERRUPTED = "[Request interrupted by user"


class Reader:
    """Takes a transcript's lines in order. `prompt_id` is that of the last prompt so far.

    A reply is named by its prompt and its words, and not by its line: a hook may be given it
    before that line is written, and an import must still know it.
    """

    def __init__(self, prompt_id: str = "") -> None:
        self.prompt_id = prompt_id

    def messages_of(self, record: object) -> list[Message]:
        """The messages on one line, each with `id` and `at`. Most kinds of line have none."""
        messages = _messages_of(record)
        for message in messages:
            if message["role"] == "user":
                self.prompt_id = message["id"]
            elif message["role"] == "assistant" and "tool_calls" not in message:
                message |= self.reply(message["content"])
        return messages

    def reply(self, text: str) -> Message:
        text = text.strip().encode(errors="replace").decode()
        # A hash of the text as written would let a password be guessed.
        digest = hashlib.sha256(f"{self.prompt_id}\n{redact(text)}".encode()).hexdigest()
        return {"id": f"reply-{digest[:24]}", "role": "assistant", "content": text}


def _messages_of(record: object) -> list[Message]:
    if not isinstance(record, Mapping):
        raise InvalidInputError("a line of a transcript must be a JSON object")
    role = record.get("type")
    if role not in ("user", "assistant") or any(record.get(flag) for flag in _NOT_SAID):
        return []
    line_id, message = record.get("uuid"), record.get("message")
    if not (line_id and isinstance(line_id, str) and isinstance(message, Mapping)):
        raise InvalidInputError(f"a line of type {role!r} needs a uuid and a message")
    if message.get("model") == "<synthetic>":
        return []
    blocks = _blocks(message.get("content"))
    # Tool results arrive on the user's lines, and are not the user's words.
    messages = [
        {"id": f"{line_id}/{index}", "role": "tool", "tool_call_id": block.get("tool_use_id")}
        | {"content": _text(_blocks(block.get("content") or ""))[: limits.MESSAGE_CHARS]}
        | {"is_error": bool(block.get("is_error"))}
        for index, block in enumerate(blocks)
        if block.get("type") == "tool_result"
    ]
    text = without_host_text(_text(blocks)) if role == "user" else _text(blocks).strip()
    calls = [_call(block) for block in blocks if block.get("type") == "tool_use"]
    if text or calls:
        said = {"id": line_id, "role": role, "content": text or None}
        messages.append(said | ({"tool_calls": calls} if calls else {}))
    return [message | {"at": record.get("timestamp")} for message in messages]


def without_host_text(text: str) -> str:
    """What the user typed, without the reminders, commands and shell output that the host adds."""
    kept, start = [], 0
    while opening := _HOST_TAG.search(text, start):
        closing = f"</{opening[1]}>"
        end = text.find(closing, opening.end())
        if end < 0:
            break
        kept.append(text[start : opening.start()])
        start = end + len(closing)
    typed = "".join([*kept, text[start:]]).strip()
    return typed.partition("]")[2].strip() if typed.startswith(_INTERRUPTED) else typed


def _blocks(content: object) -> list[Mapping[str, Any]]:
    parts: list[Any] = content if isinstance(content, list) else [content]
    if not all(isinstance(part, str | Mapping) for part in parts):
        raise InvalidInputError("message.content must be text or a list of blocks")
    return [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]


def _text(blocks: list[Mapping[str, Any]]) -> str:
    texts = [block.get("text") for block in blocks if block.get("type") == "text"]
    if not all(isinstance(text, str) for text in texts):
        raise InvalidInputError("a text block has no text")
    # The host cuts long output in UTF-16 units, which can leave half of an emoji.
    return "\n".join(map(str, texts)).encode(errors="replace").decode()


def _call(block: Mapping[str, Any]) -> Message:
    arguments = json.dumps(block.get("input") or {}, ensure_ascii=False)
    function = {"name": block.get("name"), "arguments": arguments.encode(errors="replace").decode()}
    return {"id": block.get("id"), "type": "function", "function": function}
