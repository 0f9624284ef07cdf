"""Turns a history's messages into calls to `add`: checked, redacted, named and oldest first."""

import heapq
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from attrs import evolve, frozen

from graphmem import limits
from graphmem.errors import InvalidInputError, NotFoundError
from graphmem.inputs import ROLES, Scope, checked_messages, checked_metadata, fingerprint
from graphmem.settings import Settings
from graphmem.text.secrets import redact_messages
from graphmem.transfer.said import Said, name_in

MESSAGES_A_CALL = 50
# An exchange stays whole up to here, since a procedure is read from all of its tool calls.
_MOST_MESSAGES, _MOST_CHARS = limits.BATCH_MESSAGES // 3, limits.BATCH_CHARS // 2
_FIELDS = ("role", "content", "name", "refusal", "function_call", "tool_calls", "tool_call_id")


@frozen
class Target:
    """The ids that the caller gave."""

    user_id: str | None = None
    app_id: str | None = None
    agent_id: str | None = None
    session_id: str | None = None

    def selects(self, scope: Scope) -> bool:
        names = ("user_id", "app_id", "agent_id")
        return all(getattr(self, name) in (None, getattr(scope, name)) for name in names)


def batches_of(history: list[Said], target: Target, settings: Settings) -> list[list[Said]]:
    """Each batch has one scope, session and metadata. Nothing in it is refused by `add`."""
    sessions = defaultdict[tuple[str, ...], list[Said]](list)
    for said in _placed(history, target, settings.default_app_id):
        with said.node.blamed():
            sessions[_session(said)] += _prepared(said, settings.coding_enabled)
    now = datetime.now(UTC)
    exchanges = [_exchanges(_dated(_named(some), now)) for some in sessions.values()]
    batches: list[list[Said]] = []
    for exchange in heapq.merge(*exchanges, key=lambda exchange: exchange[0].message["at"]):
        last = batches[-1] if batches else []
        fits = len(last) + len(exchange) <= MESSAGES_A_CALL and _size(last + exchange) < _MOST_CHARS
        if last and fits and _call(last[0]) == _call(exchange[0]):
            last += exchange
        else:
            batches.append(exchange)
    return batches


def _session(said: Said) -> tuple[str, ...]:
    return said.app_id, said.user_id, said.agent_id, said.session_id


def _call(said: Said) -> tuple[object, ...]:
    return _session(said), said.metadata


def _size(some: Iterable[Said]) -> int:
    return sum(len(said.message["content"]) for said in some)


def _placed(history: list[Said], target: Target, default_app_id: str) -> Iterator[Said]:
    """The caller's ids replace the file's, but several people are never made into one."""
    users = {said.user_id for said in history} - {""}
    if target.user_id and len(users) > 1:
        if target.user_id not in users:
            raise NotFoundError(
                f"{history[0].node.source.name} names {len(users)} users, and {target.user_id!r} "
                "is not one of them. Give one of theirs, or leave user_id out to import all"
            )
        history = [said for said in history if said.user_id == target.user_id]
    for said in history:
        if not (target.user_id or said.user_id):
            raise said.node.error("it names no user: give user_id (--user-id)")
        yield evolve(
            said,
            user_id=target.user_id or said.user_id,
            app_id=target.app_id or said.app_id or default_app_id,
            agent_id=said.agent_id if target.agent_id is None else target.agent_id,
            session_id=said.session_id or target.session_id or "",
        )


def _prepared(said: Said, coding: bool) -> list[Said]:
    """None if there is nothing to store, and several if the text is too long for one turn."""
    message = {key: said.message[key] for key in _FIELDS if key in said.message}
    if not coding and ROLES.get(str(message.get("role")).lower()) == "tool":
        return []
    workspace = {"workspace_id": said.workspace_id} if coding and said.workspace_id else {}
    metadata = checked_metadata(said.metadata) | workspace
    [message] = redact_messages([message])
    text, most = message.get("content"), limits.MESSAGE_CHARS
    pieces = [message]
    if isinstance(text, str) and len(text) > most:
        pieces = [message | {"content": text[at : at + most]} for at in range(0, len(text), most)]
    prepared, key = [], name_in(said.message, "id", "message_id")
    for index, piece in enumerate(pieces):
        turn = _checked(piece | {"id": key and key + f"/part-{index + 1}" * bool(index)}, coding)
        if turn["content"] or turn.get("tool_calls"):
            prepared.append(evolve(said, message=turn, metadata=metadata))
    return prepared


def _checked(message: dict[str, Any], coding: bool) -> dict[str, Any]:
    try:
        kept = checked_messages(None, [message], datetime.now(UTC), UTC)
    except InvalidInputError as error:
        raise InvalidInputError(str(error).replace("messages[0]", "message", 1)) from None
    turn = {"id": message["id"], "role": ROLES[message["role"].lower()], "content": ""}
    turn |= {"content": kept[0].content, "name": kept[0].speaker} if kept else {}
    return turn | {key: message[key] for key in _FIELDS[-2:] if coding and message.get(key)}


def _named(session: list[Said]) -> list[Said]:
    """A message without an id is known by its words and time, so it is the same in a later file."""
    repeats, named = Counter[str](), dict[str, Said]()
    for said in session:
        message = said.message
        if not message["id"]:
            words = [message.get(key) for key in ("role", "name", "content", "tool_call_id")]
            same = json.dumps([*words, said.at and said.at.timestamp()])
            repeats[same] += 1
            message["id"] = f"import-{fingerprint(same, repeats[same])}"
        if named.setdefault(message["id"], said).message["content"] != message["content"]:
            raise said.node.error(f"another message in this session has the id {message['id']!r}")
    return list(named.values())


def _dated(session: list[Said], now: datetime) -> list[Said]:
    """In order of time. A message without one comes straight after the message before it."""
    at = next((said.at for said in session if said.at), now)
    for said in session:
        at = said.message["at"] = said.at or at
    return sorted(session, key=lambda said: said.message["at"])


def _exchanges(session: list[Said]) -> Iterator[list[Said]]:
    """Each is a user's turn and all that answers it."""
    for _, run in groupby(session, _call):
        exchange, size = list[Said](), 0
        for said in run:
            full = len(exchange) >= _MOST_MESSAGES or size >= _MOST_CHARS
            if exchange and (full or said.message["role"] == "user"):
                yield exchange
                exchange, size = [], 0
            exchange.append(said)
            size += _size([said])
        yield exchange
