"""Tool calls as turns, and the procedure that a run of them amounts to. Pure."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from attrs import frozen

CALL = "tool call"  # the speaker of a turn that holds a call
TASK_OPENING = 'For the task "'
MAX_VALUE_CHARS, MAX_TASK_CHARS, MAX_STEPS, MAX_FILES = 300, 200, 4, 8
_PATH_KEYS = ("file_path", "path", "filename", "file", "notebook_path")
_COMMAND_KEYS = ("command", "cmd", "script")
_FAILED = re.compile(
    r"\A\W*(?:error|fatal|<tool_use_error>)|^\w*(?:Error|Exception):|Traceback \(most|\bFAILED\b"
    r"|\b[1-9]\d* (?:failed|errors?)\b|exit(?:ed with)? (?:code|status):? [1-9]|command not found"
    r"|No such file|Permission denied|npm ERR|doesn't want to proceed",
    re.IGNORECASE | re.MULTILINE,
)
_LOOKING_TOOL = re.compile("read|view|grep|glob|search|list|fetch|todo", re.IGNORECASE)
_LOOKING_COMMAND = re.compile(r"(?:ls|cat|head|tail|pwd|grep|rg|find|git (?:status|diff|log))\b")


def with_calls_as_turns(messages: Sequence[Any]) -> Iterator[Any]:
    """The messages, with each tool result preceded by a turn that says what was called."""
    calls: dict[str, Mapping[str, Any]] = {}
    for message in messages:
        if isinstance(message, Mapping):
            listed = message.get("tool_calls")
            for call in listed if isinstance(listed, list) else []:
                if isinstance(call, Mapping) and isinstance(call.get("function"), Mapping):
                    calls[str(call.get("id"))] = call["function"]
            call_id = str(message.get("tool_call_id"))
            if message.get("role") == "tool" and call_id in calls:
                turn_id = message.get("id") and f"{message['id']}:call"
                content = _call_text(calls.pop(call_id), failed=bool(message.get("is_error")))
                yield {
                    "role": "tool",
                    "name": CALL,
                    "content": content,
                    "id": turn_id,
                    "at": message.get("at"),
                }
        yield message


def _call_text(function: Mapping[str, Any], *, failed: bool) -> str:
    arguments = function.get("arguments")
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    given = arguments if isinstance(arguments, Mapping) else {}
    kept = {k: str(given[k])[:MAX_VALUE_CHARS] for k in (*_PATH_KEYS, *_COMMAND_KEYS) if k in given}
    kept |= {"outcome": "failed"} if failed else {}
    return json.dumps(
        {"tool": str(function.get("name"))[:MAX_VALUE_CHARS], **kept}, ensure_ascii=False
    )


@frozen
class Procedure:
    """`calls` are the positions of the turns that it quotes."""

    text: str
    files: list[str]
    calls: list[int]


def procedure(task: str, turns: Sequence[tuple[str | None, str]]) -> Procedure | None:
    """What worked, from the tool turns (speaker and content) after a task. None if nothing did."""
    commands: dict[str, int] = {}
    files: dict[str, int] = {}
    last_failed = False
    for position, (speaker, content) in enumerate(turns):
        call = _parsed(content) if speaker == CALL else {}
        command = next((call[key] for key in _COMMAND_KEYS if key in call), "")
        if (
            not call
            or _LOOKING_COMMAND.match(command)
            or _LOOKING_TOOL.search(call.get("tool", ""))
        ):
            continue
        results = [text for who, text in turns[position + 1 : position + 2] if who != CALL]
        last_failed = call.get("outcome") == "failed" or any(map(_FAILED.search, results))
        commands.pop(command, None)
        if not last_failed:
            commands |= {command: position} if command else {}
            files |= {call[key]: position for key in _PATH_KEYS if key in call}
    steps, changed = [*commands][-MAX_STEPS:], [*files][-MAX_FILES:]
    if last_failed or not (steps or changed):
        return None
    parts = [f"run `{step}`" for step in steps]
    parts[:0] = [f"edit {', '.join(changed)}"] if changed else []
    goal = " ".join(task.split())[:MAX_TASK_CHARS].rstrip(".。")
    quoted = {commands[step] for step in steps} | {files[name] for name in changed}
    return Procedure(
        f'{TASK_OPENING}{goal}", what worked: {"; ".join(parts)}.', changed, sorted(quoted)
    )


def _parsed(content: str) -> dict[str, str]:
    try:
        return {key: str(value) for key, value in json.loads(content).items()}
    except (ValueError, AttributeError):  # erased in part, or not ours
        return {}
