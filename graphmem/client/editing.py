"""Operations that change or remove what is stored."""

from __future__ import annotations

from typing import Any

from graphmem import limits
from graphmem.client.captures import empty_hook_folders
from graphmem.client.operations import DISTILLED, Names
from graphmem.client.reading import Reading
from graphmem.errors import InvalidInputError
from graphmem.inputs import (
    checked_names,
    checked_text,
)
from graphmem.model import (
    Decision,
    Erased,
    Layer,
    Memory,
    Metadata,
    Time,
)
from graphmem.write.edits import Editor
from graphmem.write.eraser import Eraser


class Editing(Reading):
    def update(self, memory_id: str, content: str, *, user_id: str | None = None) -> Memory:
        """Supersede a fact with new text. Returns the new version, which has a new id."""
        checked_text(content, "content", limits.FACT_CHARS)
        metadata = self.get(memory_id, user_id=user_id).metadata
        return self.get(
            self._editor(user_id, memory_id=memory_id).update(memory_id, content, metadata)
        )

    def delete(self, memory_id: str, *, user_id: str | None = None) -> Decision:
        """Archive a memory, so that no search finds it. `undo` brings it back."""
        return self._editor(user_id, memory_id=memory_id).delete(memory_id).decisions[0]

    def undo(self, verdict_id: str, *, user_id: str | None = None) -> Decision:
        """Reverse one verdict: what it created is archived, and what it retired is restored."""
        editor = self._editor(user_id, verdict_id=verdict_id)
        plan = editor.undo(verdict_id)
        restored_turns = [key for key in plan.changed if plan.versions[key].layer == Layer.RAW]
        self.engine.writer.judge(editor.scope, restored_turns)
        decisions = (d for key in sorted(plan.changed) for d in self._verdicts_about(key))
        return next(decision for decision in decisions if decision.verdict_id == verdict_id)

    def erase(self, memory_id: str, *, user_id: str | None = None) -> Erased:
        """Remove a memory's text for good, with its older versions and its words in the turns."""
        scope = self.engine.scope_of(user_id, memory_id=memory_id)
        empty_hook_folders(self.engine, scope.user_id)
        return Erased(Eraser(self.engine.writer, scope).erase([memory_id]))

    def delete_bulk(
        self,
        user_id: str = "",
        *,
        app_id: str | None = None,
        agent_id: str | None = None,
        session_ids: Names | None = None,
        kind: str | Names | None = None,
        metadata: Metadata | None = None,
        since: Time | None = None,
        until: Time | None = None,
        confirm: bool = False,
    ) -> Erased:
        """Erase for good all of a user's memories in one app, or those that the filters select."""
        engine, deleted = self.engine, 0
        engine.scope(user_id, app_id, agent_id)  # checks the ids
        if confirm is not True:
            raise InvalidInputError("delete_bulk erases for good: pass confirm=True")
        filters: dict[str, Any] = {"metadata": metadata, "since": since, "until": until}
        if metadata is not None and not metadata:
            raise InvalidInputError("metadata is empty: leave it out to erase without that filter")
        everything = all(value is None for value in (session_ids, kind, *filters.values()))
        empty_hook_folders(engine, user_id, judge=not everything)
        for scope in engine.scopes(user_id, app_id, agent_id):
            eraser = Eraser(engine.writer, scope)
            if everything:
                deleted += eraser.erase_scope()
                continue
            browser = engine.browser(
                user_id, [scope.app_id], [scope.agent_id], session_ids, kind, **filters
            )
            # Without a kind, erasing the turns takes with them exactly what rests on them alone.
            layers = [Layer.RAW.value, *(DISTILLED if checked_names(kind, "kind") else [])]
            deleted += eraser.erase([key for ids in browser.batches_of_ids(layers) for key in ids])
        return Erased(deleted)

    def _editor(self, user_id: str | None, **wanted: str) -> Editor:
        engine = self.engine
        scope = engine.scope_of(user_id, **wanted)
        return Editor(engine.committer, engine.space, scope, engine.providers)
