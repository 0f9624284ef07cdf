"""A host's whole session as messages, each with an id that it keeps as the session grows."""

import re
from collections import Counter
from typing import Any

from graphmem import limits
from graphmem.inputs import checked_text, fingerprint

_ROLE = "(user|assistant|system|tool)"
_SPEAKER = re.compile(
    rf"^(?:#+ *{_ROLE} *:?\r?$|\[{_ROLE}\]:?|\**{_ROLE}\**[:：]\**)", re.IGNORECASE | re.MULTILINE
)


def turns_in(transcript: object) -> list[dict[str, str]]:
    """Text with no speaker becomes a tool's turn, which is searchable and gives no facts."""
    text = checked_text(transcript, "transcript", limits.BATCH_CHARS)
    turns, role, start = [], "tool", 0
    for found in _SPEAKER.finditer(text):
        turns.append({"role": role, "content": text[start : found.start()].strip()})
        role, start = "".join(found.groups("")).lower(), found.end()
    turns.append({"role": role, "content": text[start:].strip()})
    return [turn for turn in turns if turn["content"]]


def identified(turns: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Gives a turn with no id one made from its words, and from how often they came before."""
    seen: Counter[str] = Counter()
    for turn in turns:
        if isinstance(turn, dict) and turn.get("id") is None:
            words = fingerprint(str(turn.get("role")), str(turn.get("content")))
            seen[words] += 1
            turn["id"] = f"{words}-{seen[words]}"
    return turns
