"""Downcity's memory actions, in terms of the client's operations."""

import html
import inspect
from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, get_args

from attrs import define

from graphmem import limits
from graphmem.client.operations import Messages
from graphmem.errors import ConflictError, InvalidInputError, NotFoundError, StoreUnavailableError
from graphmem.inputs import checked_count, checked_name, checked_text
from graphmem.model import Layer, Memory, WriteResult
from graphmem.ports import ClaimKind
from graphmem.serve.access import Binding
from graphmem.serve.arguments import Arguments
from graphmem.serve.readable import verdict_name
from graphmem.serve.service import Service, public_error
from graphmem.serve.sessions import identified, turns_in
from graphmem.text.secrets import redact_messages

NAME = "graphmem"
# Each action, and the provider's method for it.
ACTIONS = {
    "status": "status",
    "search": "recall",
    "read": "read",
    "remember": "remember",
    "digest": "digest",
    "revise": "revise",
    "forget": "forget",
    "system_context": "system_context",
}
CAPABILITIES = {method: True for method in ACTIONS.values() if method != "status"}
MemoryType = Literal["fact", "preference", "decision", "episode", "procedure", "document"]
HostScope = Mapping[str, Any]
Answer = dict[str, Any]
_SNIPPET_CHARS = 700
_NO_USER = "downcity"
_SCOPE_KEYS = ("agent_id", "workspace_id", "session_id", "user_id", "organization_id")
_TYPES = {"profile": "preference", "event": "episode", "procedure": "procedure", "turn": "document"}


@define(slots=False)
class Actions:
    """`scope` is Downcity's, and can only narrow `binding`."""

    service: Service
    binding: Binding

    def status(self, scope: HostScope) -> Answer:
        """Whether the store is ready, and how much it holds for this scope."""
        answer = {"provider": NAME, "state": "ready", "capabilities": dict(CAPABILITIES)}
        try:
            status = self._call("status", scope)
        except StoreUnavailableError as error:
            return answer | {"state": "degraded", "warnings": [public_error(error)[1]]}
        warnings = [f"{status.pending} turns are not judged yet"] if status.pending else []
        details = {"memories": status.memories, "pending": status.pending}
        return answer | {"details": details, "warnings": warnings}

    def recall(
        self,
        scope: HostScope,
        query: str,
        max_results: int = 6,
        min_score: float = 0.0,
        include_evidence: bool = True,
    ) -> Answer:
        """Search. Evidence is a turn that no fact among the results stands for."""
        result = self._call(
            "search",
            scope,
            query=query,
            limit=checked_count(max_results, "max_results", 20),
            min_score=min_score,
            kind=None if include_evidence else get_args(ClaimKind),
        )
        items = [
            {"memory": _record(hit), "score": hit.score, "snippet": hit.content[:_SNIPPET_CHARS]}
            for hit in result.hits
        ]
        warnings = (
            ["nothing stored seems to be about this"] if items and not result.relevant else []
        )
        return {"provider": NAME, "items": items, "warnings": warnings}

    def read(
        self, scope: HostScope, memory_id: str, from_line: int = 1, line_count: int | None = None
    ) -> Answer:
        """One memory, or some of its lines. An unknown or forgotten one is null."""
        start = checked_count(from_line, "from_line", limits.MESSAGE_CHARS) - 1
        if line_count is not None:
            checked_count(line_count, "line_count", limits.MESSAGE_CHARS)
        if (memory := self._find(scope, memory_id)) is None:
            return {"memory_id": memory_id, "memory": None}
        record = _record(memory)
        if start or line_count:
            lines = memory.content.split("\n")[start:][:line_count]
            record["content"] = "\n".join(lines)
            record["citation"] += f"#L{start + 1}-L{start + len(lines)}" if lines else ""
        return {"memory_id": memory_id, "memory": record}

    def remember(
        self,
        scope: HostScope,
        content: str,
        topic: str | None = None,
        memory_type: MemoryType | None = None,
        source: str | None = None,
    ) -> Answer:
        """Store a statement, and judge it against what is known."""
        if memory_type not in (None, *get_args(MemoryType)):
            raise InvalidInputError(f"memory_type must be one of {', '.join(get_args(MemoryType))}")
        notes = {"topic": topic, "memory_type": memory_type, "source": source}
        result = self._add(scope, notes, content=content)
        known = any(d.relation != "SUPPLEMENT" and d.targets for d in result.decisions)
        return {
            "memory_id": _standing_for(result),
            "evidence_id": result.source_ids[0],
            "mode": "updated" if known else "created",
            "summary": _summary(result),
        }

    def digest(
        self,
        scope: HostScope,
        session_id: str | None = None,
        transcript: str | None = None,
        messages: Messages | None = None,
        message_count: int | None = None,
        max_messages: int | None = None,
    ) -> Answer:
        """Take in a session. A message that it already holds is not stored again."""
        if (transcript is None) == (messages is None):
            raise InvalidInputError("give the session as transcript or as messages")
        session_id = checked_name(session_id or _checked(scope).get("session_id"), "session_id")
        turns = identified(redact_messages(turns_in(transcript) if messages is None else messages))
        if max_messages is not None:
            turns = turns[-checked_count(max_messages, "max_messages", limits.BATCH_MESSAGES) :]
        result = self._add({**scope, "session_id": session_id}, {}, messages=turns)
        return {
            "memory_ids": [memory.memory_id for memory in result.memories],
            "evidence_id": result.source_ids[0],
            "message_count": message_count or len(turns),
            "mode": "projected" if result.decisions else "archived",
            "summary": _summary(result),
        }

    def revise(
        self, scope: HostScope, memory_id: str, instruction: str, evidence: str | None = None
    ) -> Answer:
        """Judge a correction: it replaces the memory if it contradicts it, or else is added."""
        if (old := self._find(scope, memory_id)) is None:
            raise NotFoundError(f"no memory has the id {memory_id!r}")
        if not old.is_latest:
            raise ConflictError(f"memory {memory_id} is {old.status}")
        checked_text(instruction, "instruction", limits.FACT_CHARS)
        # As a tool's turn, the evidence is kept and gives no facts of its own.
        turns = [{"role": "tool", "content": evidence}, {"role": "user", "content": instruction}]
        result = self._add(scope, old.metadata, messages=turns)
        now = self._call("get", scope, memory_id=memory_id)
        revised = now.evolution_chain[0].memory_id if not now.is_latest else None
        return {
            "memory_id": revised or _standing_for(result),
            "evidence_id": result.source_ids[0],
            "mode": "revised" if revised else "appended",
            "summary": _summary(result),
        }

    def forget(self, scope: HostScope, memory_id: str) -> Answer:
        """Archive a memory. An unknown id is not an error."""
        found = self._find(scope, memory_id) is not None
        if found:
            self._call("delete", scope, memory_id=memory_id)
        return {"memory_id": memory_id, "forgotten": found}

    def system_context(self, scope: HostScope, max_items: int = 6, max_chars: int = 1800) -> Answer:
        """The standing facts. Each is escaped and on one line: it goes into a system prompt."""
        checked_count(max_items, "max_items", limits.SEARCH_HITS, least=0)
        room, items = checked_count(max_chars, "max_chars", limits.MESSAGE_CHARS, least=0), []
        for memory in self._call("profile", scope, max_tokens=2000 + max_chars):
            line = html.escape(" ".join(memory.content.split()), quote=False)
            if len(line) <= room:
                room -= len(line)
                citation = _citation(memory)
                items.append({"memory_id": memory.memory_id, "content": line, "citation": citation})
        return {"items": items[:max_items]}

    def run(self, action: str, payload: Mapping[str, Any]) -> Answer:
        """An action by its name, with a payload that is not yet checked."""
        checked = arguments_of(action).checked(payload)
        return {"success": True, "data": getattr(self, ACTIONS[action])(**checked)}

    def _call(self, name: str, scope: HostScope, **arguments: Any) -> Any:
        given, own = _checked(scope), self.binding
        default_app = self.service.client.settings.default_app_id
        binding = Binding(
            app_id=given.get("organization_id", own.app_id or default_app),
            user_id=given.get("user_id", own.user_id or _NO_USER),
            agent_id=given.get("agent_id", own.agent_id or ""),
        )
        return self.service.call(name, own.narrowed(binding), **arguments)

    def _find(self, scope: HostScope, memory_id: str) -> Memory | None:
        try:
            memory: Memory = self._call("get", scope, memory_id=memory_id)
        except NotFoundError:
            return None
        return None if memory.status == "archived" else memory

    def _add(self, scope: HostScope, notes: Mapping[str, Any], **said: Any) -> WriteResult:
        given = _checked(scope)
        place = {key: given.get(key) for key in ("session_id", "workspace_id")}
        metadata = {key: value for key, value in notes.items() if value is not None}
        result: WriteResult = self._call("add", scope, metadata=metadata, **place, **said)
        if not result.source_ids:
            raise InvalidInputError(
                "nothing is left to store without system turns and recalled text"
            )
        return result


@cache
def arguments_of(action: str) -> Arguments:
    if action not in ACTIONS:
        raise NotFoundError(f"there is no such action; they are {', '.join(ACTIONS)}")
    _self, *parameters = inspect.signature(getattr(Actions, ACTIONS[action])).parameters.values()
    return Arguments(parameters)


def _checked(scope: HostScope) -> dict[str, str]:
    if not isinstance(scope, Mapping) or scope.keys() - _SCOPE_KEYS:
        raise InvalidInputError(f"scope must be an object with keys among {', '.join(_SCOPE_KEYS)}")
    return {k: checked_name(v, f"scope.{k}") for k, v in scope.items() if v is not None}


def _citation(memory: Memory) -> str:
    return f"memory://{NAME}/{memory.memory_id}"


def _record(memory: Memory) -> Answer:
    notes = memory.metadata
    scope = {
        "agent_id": memory.agent_id,
        "user_id": memory.user_id,
        "organization_id": memory.app_id,
        "session_id": memory.session_id,
        "workspace_id": notes.get("workspace_id"),
    }
    record = {
        "memory_id": memory.memory_id,
        "memory_type": notes.get("memory_type") or _TYPES.get(memory.kind, "fact"),
        "scope": {key: value for key, value in scope.items() if value},
        "content": memory.content,
        "observed_at": memory.memory_at.isoformat(),
        "valid_from": memory.valid_from.isoformat(),
        "source_refs": [
            {"source_id": turn.memory_id, "source_type": "message", "label": turn.role}
            for turn in memory.sources
        ],
        "citation": _citation(memory),
        "metadata": {**notes, "status": memory.status, "is_evidence": memory.layer == Layer.RAW},
    }
    return record | ({"valid_to": memory.valid_until.isoformat()} if memory.valid_until else {})


def _standing_for(result: WriteResult) -> str:
    """The one fact that a statement gave, or else its turn, on which all of its facts rest."""
    facts = {key for d in result.decisions for key in ([d.memory_id] if d.memory_id else d.targets)}
    return facts.pop() if len(facts) == 1 else result.source_ids[-1]


def _summary(result: WriteResult) -> str:
    verdicts = Counter(map(verdict_name, result.decisions))
    counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items())
    return result.error or counts or "stored, with no new fact"
