"""What every reader of a chat history gives: messages, each with where it came from."""

from collections.abc import Mapping
from datetime import datetime, tzinfo
from typing import Any

from attrs import Factory, define

from graphmem.inputs import checked_metadata, optional_name
from graphmem.text.times import parse_time
from graphmem.transfer.document import Node


@define
class Said:
    """An OpenAI-style message. The ids are those that the file gives, and blank if it has none."""

    node: Node
    message: dict[str, Any]
    at: datetime | None
    session_id: str = ""
    user_id: str = ""
    app_id: str = ""
    agent_id: str = ""
    metadata: dict[str, Any] = Factory(dict)
    workspace_id: str = ""


def name_in(fields: Mapping[str, Any], *keys: str) -> str:
    """The first of these ids that is given. A number is taken as its digits."""
    for key in keys:
        if (value := fields.get(key)) not in (None, ""):
            whole = type(value) is int or (type(value) is float and value.is_integer())
            return optional_name(str(int(value)) if whole else value, key)
    return ""


def time_in(fields: Mapping[str, Any], zone: tzinfo, *keys: str) -> datetime | None:
    given = (key for key in keys if fields.get(key) not in (None, ""))
    return next((parse_time(fields[key], zone, key) for key in given), None)


def belonging(fields: Mapping[str, Any], *session_keys: str) -> dict[str, Any]:
    """Those of a record's scope, session and metadata that it states."""
    found: dict[str, Any] = {key: name_in(fields, key) for key in ("user_id", "app_id", "agent_id")}
    found["session_id"] = name_in(fields, *session_keys)
    found["metadata"] = checked_metadata(fields.get("metadata"))
    return {key: value for key, value in found.items() if value}
