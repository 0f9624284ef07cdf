"""Checks what callers pass in, and gives it one shape."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, tzinfo
from typing import Any

from attrs import frozen

from graphmem import limits
from graphmem.errors import InvalidInputError, LimitError
from graphmem.model import Layer, Metadata, Time
from graphmem.text.times import FOREVER, NEVER, parse_time
from graphmem.text.wording import without_context_blocks

ROLES = {"user": "user", "human": "user", "assistant": "assistant", "ai": "assistant"}
ROLES |= {"tool": "tool", "function": "tool", "system": "system", "developer": "system"}


def fingerprint(*parts: object) -> str:
    """A short key of fixed length, so that no caller's text goes into an index."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def checked_text(value: object, name: str, most: int, *, blank: bool = False) -> str:
    if value in (None, "") and not blank:
        raise InvalidInputError(f"{name} is required, and is missing or blank")
    if not isinstance(value, str):
        raise InvalidInputError(f"{name} must be text, not {type(value).__name__}")
    if len(value) > most:
        raise LimitError(f"{name} has {len(value):,} characters; the limit is {most:,}")
    if not blank and not value.strip():
        raise InvalidInputError(f"{name} is blank")
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise InvalidInputError(
            f"{name} is not valid Unicode: a lone surrogate at character {error.start}"
        ) from None
    return value


def checked_name(value: object, name: str) -> str:
    return checked_text(value, name, limits.NAME_CHARS)


def optional_name(value: object, name: str) -> str:
    return checked_text("" if value is None else value, name, limits.NAME_CHARS, blank=True)


def checked_count(value: object, name: str, most: int, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise InvalidInputError(f"{name} must be a whole number, {least} or more, not {value!r}")
    if value > most:
        raise LimitError(f"{name} is {value:,}; the limit is {most:,}")
    return value


def checked_score(value: object, name: str) -> float:
    if not (isinstance(value, int | float) and 0 <= value <= 1):
        raise InvalidInputError(f"{name} must be a number from 0 to 1, not {value!r}")
    return value


def one_or_many(name: str, one: str | None, many: Sequence[str] | None) -> Sequence[str] | None:
    if one is not None and many is not None:
        raise InvalidInputError(f"give {name}_id or {name}_ids, not both")
    return many if one is None else [one]


def checked_names(values: object, name: str) -> list[str] | None:
    if values is None:
        return None
    values = [values] if isinstance(values, str) else values
    if not isinstance(values, list | tuple | set | frozenset):
        raise InvalidInputError(f"{name} must be a list of text, not {type(values).__name__}")
    checked_count(len(values), f"the length of {name}", limits.FILTER_VALUES, least=0)
    return list(dict.fromkeys(optional_name(value, name) for value in values))


def checked_layers(values: object) -> list[str] | None:
    names = checked_names(values, "layers")
    known = {spelling: layer.value for layer in Layer for spelling in (layer.value, layer[:2])}
    if unknown := [name for name in names or [] if name not in known]:
        raise InvalidInputError(f"layers: {unknown[0]!r} is none of {', '.join(Layer)}")
    return None if names is None else [known[name] for name in names]


def checked_metadata(value: object) -> dict[str, Any]:
    if value is None:
        return {}
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        raise InvalidInputError("metadata must be a mapping whose keys are text")
    try:
        written = json.dumps(dict(value), ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInputError(f"metadata must be plain JSON values: {error}") from None
    return dict(json.loads(checked_text(written, "metadata", limits.METADATA_CHARS)))


@frozen
class Scope:
    app_id: str
    user_id: str
    agent_id: str = ""

    @property
    def key(self) -> str:
        return fingerprint(self.app_id, self.user_id, self.agent_id)

    @property
    def owner(self) -> str:
        """Shared by all of a user's agents in one app: the widest that an index look-up goes."""
        return fingerprint(self.app_id, self.user_id)


def facet(name: str, value: str) -> str:
    return f"{name}={value}"


def metadata_facets(metadata: Metadata) -> list[str]:
    whole = {
        k: int(v) if isinstance(v, float) and v.is_integer() else v for k, v in metadata.items()
    }
    return [facet("metadata", fingerprint(key, value)) for key, value in whole.items()]


@frozen
class Selection:
    """What a read may see. A memory must have one facet from every group."""

    owners: list[str]
    facets: list[list[str]]
    since: datetime | None = None
    until: datetime | None = None

    @classmethod
    def of(
        cls,
        zone: tzinfo,
        user_id: str,
        app_ids: Iterable[str],
        *,
        metadata: Metadata | None = None,
        since: Time | None = None,
        until: Time | None = None,
        **choices: list[str] | None,
    ) -> "Selection":
        user_id = checked_name(user_id, "user_id")
        groups = [[one] for one in metadata_facets(checked_metadata(metadata))]
        groups += [[facet(k, v) for v in some] for k, some in choices.items() if some is not None]
        return cls(
            [Scope(app_id, user_id).owner for app_id in app_ids],
            groups,
            None if since is None else parse_time(since, zone, "since"),
            None if until is None else parse_time(until, zone, "until"),
        )

    def only(
        self, as_of: datetime | None = None, open_at: datetime | None = None
    ) -> dict[str, Any]:
        """The `$only` parameter of the statements that filter."""
        window = {
            "since": self.since or NEVER,
            "until": self.until or FOREVER,
            "as_of": as_of or FOREVER,
        }
        return {
            "owners": self.owners,
            "facets": self.facets,
            "window": window if self.since or self.until or as_of else None,
            "open_at": open_at,
        }


@frozen
class Message:
    content: str
    role: str
    at: datetime
    speaker: str | None = None
    message_id: str | None = None


def checked_messages(
    content: object, messages: object, at: datetime, zone: tzinfo
) -> list[Message]:
    """The turns to store: no system turn, no empty one, and none of our own context blocks."""
    if messages is None:
        text = checked_text(content, "content", limits.MESSAGE_CHARS)
        messages = [{"role": "user", "content": text}]
    elif content:
        raise InvalidInputError("give content or messages, not both")
    if not isinstance(messages, Sequence) or isinstance(messages, str) or not messages:
        raise InvalidInputError("messages must be a list of dicts, with at least one")
    checked_count(len(messages), "the number of messages", limits.BATCH_MESSAGES)
    kept = []
    for index, message in enumerate(messages):
        read = _message(message, f"messages[{index}]", at, zone)
        at = read.at  # a turn with no time of its own comes straight after the one before
        if read.role != "system" and read.content.strip():
            kept.append(read)
    size = sum(len(message.content) for message in kept)
    checked_count(size, "the number of characters in messages", limits.BATCH_CHARS, least=0)
    return kept


def _message(message: object, name: str, at: datetime, zone: tzinfo) -> Message:
    if not isinstance(message, Mapping):
        raise InvalidInputError(f"{name} must be a dict, not {type(message).__name__}")
    role = message.get("role")
    if not isinstance(role, str) or role.lower() not in ROLES:
        raise InvalidInputError(
            f"{name}: role must be user, assistant, tool or system, not {role!r}"
        )
    if not message.keys() & {"content", "tool_calls", "function_call", "refusal"}:
        raise InvalidInputError(f"{name} has no content")
    text = _text_of(message.get("content"), name)
    text = checked_text(text, f"{name}.content", limits.MESSAGE_CHARS, blank=True)
    message_id = message.get("id")
    return Message(
        without_context_blocks(text),
        ROLES[role.lower()],
        at if message.get("at") is None else parse_time(message["at"], zone, f"{name}.at"),
        optional_name(message.get("name"), f"{name}.name").strip() or None,
        optional_name(str(message_id) if type(message_id) is int else message_id, f"{name}.id")
        or None,
    )


def _text_of(content: object, name: str) -> object:
    if not isinstance(content, list | tuple):
        return "" if content is None else content
    if not all(isinstance(part, str | Mapping) for part in content):
        raise InvalidInputError(f"{name}.content: each part must be text or a dict")
    parts = [part if isinstance(part, str) else part.get("text") for part in content]
    return "\n".join(
        checked_text(part, f"{name}.content", limits.MESSAGE_CHARS, blank=True)
        for part in parts
        if part is not None
    )
