"""Whose memory a Hermes session uses, and which words in a message are theirs."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from graphmem.errors import SettingsError

_LOCAL_PLATFORMS = {"cli", "tui", "desktop", "acp"}
_OPTIONS = {"user_id": str, "app_id": str, "agent_id": str, "people": dict}
_NOTIFICATIONS = ("[IMPORTANT: ", "[ASYNC DELEGATION ")
_AFTER_CHANNEL_HISTORY = "\n\n[New message]\n"
_LEADING_NOTES = re.compile(
    r'(?:\[(?:Replying to[a-z ]*: ".*?"'
    r"|(?:System note:|Triggering message id:|The user sent |If you need a closer look).*?)"
    r"\](?:\n+|$))*",
    re.DOTALL,
)


def configured_options(hermes_home: str | None) -> dict[str, Any]:
    """The `memory.graphmem` block of Hermes's config.yaml."""
    if not hermes_home or not (path := Path(hermes_home) / "config.yaml").exists():
        return {}
    try:
        # Read as text, so that an id such as 0123 stays itself.
        config = yaml.load(path.read_bytes(), Loader=yaml.BaseLoader) or {}
        options = dict((config.get("memory") or {}).get("graphmem") or {})
    except (OSError, yaml.YAMLError, AttributeError, ValueError) as error:
        raise SettingsError(f"cannot read memory.graphmem in {path}: {error}") from None
    for key, value in options.items():
        if not isinstance(value, _OPTIONS.get(key, ())):
            raise SettingsError(
                f"memory.graphmem.{key} in {path}: expected the texts user_id, app_id and agent_id,"
                " or the mapping people"
            )
    return options


def user_of(session: Mapping[str, Any], owner: str, people: Mapping[str, str]) -> str:
    """Only someone at this machine is the owner: a sender with no id gets the chat's memory."""
    platform = session.get("platform") or "cli"
    sender = session.get("user_id_alt") or session.get("user_id")
    if platform in _LOCAL_PLATFORMS:
        return str(sender or owner)
    chat = session.get("gateway_session_key") or session.get("chat_id") or session["session_id"]
    name = f"{platform}:{sender}" if sender else f"{platform}/chat:{chat}"
    return people.get(name, name)


def own_words(message: str, sender_name: str | None) -> str:
    """The gateway puts quotations, other people's messages and its own notes before them."""
    if message.startswith(_NOTIFICATIONS):
        return ""
    words = _LEADING_NOTES.sub("", message.rpartition(_AFTER_CHANNEL_HISTORY)[2], count=1)
    return words.removeprefix(f"[{sender_name}] ") if sender_name else words
