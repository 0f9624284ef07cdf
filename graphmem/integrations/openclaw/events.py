"""Answers the plugin. A call holds OpenClaw's own `event` and `context`."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from graphmem.errors import SettingsError
from graphmem.integrations.warm.host import HookHost
from graphmem.text.secrets import redact_messages
from graphmem.transfer.warm_folder import Json, short_name

# What is recalled in a room could be repeated to anyone in it.
_SHARED_OR_SECRET = re.compile(r":(?:group|channel|subagent|cron):|:incognito-")
_HOST_TEXT = re.compile(
    r"<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?(?:<<<END_OPENCLAW_INTERNAL_CONTEXT>>>|\Z)", re.DOTALL
)
_OPERATORS_CHANNELS = ("webchat", "tui")
_ROLES = {"user": "user", "assistant": "assistant", "toolResult": "tool"}


class OpenClaw(HookHost):
    """`owners` are the senders, as "channel:id", who are `user_id`. Others get their own scope."""

    def __init__(self, *, owners: Sequence[str] = (), **options: Any) -> None:
        super().__init__(**options)
        self.owners = [owners] if isinstance(owners, str) else list(owners)
        if not all(":" in owner for owner in self.owners):
            raise SettingsError("an owner is CHANNEL:SENDER, such as telegram:12345")

    def search(self, call: Json) -> Json | None:
        """What `before_prompt_build` returns."""
        event, context = call["event"], call["context"]
        if not (user_id := self._speaker(context)):
            return None
        prompt = _HOST_TEXT.sub("", event.get("currentUserMessage", event["prompt"]))
        block = self.recall(prompt, user_id, context.get("workspaceDir"))
        return {"prependContext": block} if block else None

    def ingest(self, call: Json) -> None:
        """For `agent_end`. A run that failed still holds what the user said."""
        context = call["context"]
        if user_id := self._speaker(context):
            run = _last_run(call["event"]["messages"])
            if all(_from_a_person(message.get("provenance")) for message in run):
                session_id = context.get("sessionId") or context.get("sessionKey")
                self.capture(map(_converted, run), user_id, session_id, context.get("workspaceDir"))

    def install(self, directory: str | Path | None = None) -> str:
        """Write the plugin's folder. Returns the commands that give it to OpenClaw."""
        from graphmem.integrations.openclaw.install import install

        return install(self, self.owners, directory)

    def uninstall(self, directory: str | Path | None = None) -> str:
        return "Run:\n\nopenclaw plugins uninstall graphmem\nopenclaw mcp unset graphmem"

    def _speaker(self, context: Json) -> str | None:
        """Whose memory the run may use, if anyone's."""
        if (
            context.get("trigger", "user") != "user"
            or not _from_a_person(context.get("inputProvenance"))
            or _SHARED_OR_SECRET.search(context.get("sessionKey") or "")
        ):
            return None
        channel = context.get("channel") or context.get("messageProvider")
        if not context.get("senderId"):  # on a messaging channel, that could be anyone
            return self.user_id if not channel or channel in _OPERATORS_CHANNELS else None
        sender = f"{channel}:{context['senderId']}"
        return self.user_id if sender in self.owners else sender


def _from_a_person(provenance: Json | None) -> bool:
    return not provenance or provenance.get("kind") == "external_user"


def _last_run(history: list[Json]) -> list[Json]:
    """The event holds the whole session, whose earlier runs may be another sender's."""
    said = [one for one in history if one.get("role") in _ROLES]
    said = [one for one in said if not one.get("runtimeContextCarrier")]
    prompts = [index for index, one in enumerate(said) if one["role"] == "user"]
    start = prompts[-1] if prompts else len(said)
    # A prompt that follows a tool's result steered a run that was under way.
    while len(prompts) > 1 and said[start - 1]["role"] == "toolResult":
        prompts.pop()
        start = prompts[-1]
    return said[start:]


def _converted(message: Json) -> Json:
    role, content = _ROLES[message["role"]], message.get("content") or []
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    text = "\n".join(part["text"] for part in parts if part.get("type") == "text")
    text = _HOST_TEXT.sub("", text).strip().encode(errors="replace").decode()
    converted: Json = {"role": role, "content": text}
    if calls := [part for part in parts if part.get("type") == "toolCall"]:
        converted["tool_calls"] = [*map(_tool_call, calls)]
    if role == "tool":
        converted["tool_call_id"] = message.get("toolCallId")
        converted["is_error"] = bool(message.get("isError"))
    if milliseconds := message.get("timestamp"):
        converted["at"] = milliseconds / 1000
    # OpenClaw's messages have no id. A hash of the text as typed would let a password be guessed.
    return converted | {"id": short_name(redact_messages([converted]))}


def _tool_call(part: Json) -> Json:
    arguments = json.dumps(part.get("arguments") or {}, ensure_ascii=False)
    function = {"name": part.get("name"), "arguments": arguments}
    return {"id": part.get("id"), "type": "function", "function": function}
