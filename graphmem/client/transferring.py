"""Export and import."""

from __future__ import annotations

from pathlib import Path
from typing import Any, cast

from graphmem.client.adding import Adding
from graphmem.client.operations import Operations
from graphmem.errors import InvalidInputError, NotFoundError
from graphmem.inputs import optional_name
from graphmem.store.scopes import checked_ids, scopes_matching
from graphmem.transfer.files import checked_path, opened
from graphmem.transfer.reports import Exported, Imported
from graphmem.write.turns import Batch


class Transferring(Operations):
    def export(
        self,
        path: str | Path,
        user_id: str | None = None,
        *,
        app_id: str | None = None,
        agent_id: str | None = None,
    ) -> Exported:
        """Write the whole store as JSON Lines, or the scopes that have the ids given."""
        from graphmem.transfer.export import export

        engine, ids = self.engine, checked_ids(user_id, app_id, agent_id)
        scopes = scopes_matching(engine.database, user_id, app_id, agent_id)
        given = [f"{name} {value!r}" for name, value in ids.items() if value is not None]
        if given and not scopes:  # a misspelt id must not put an empty file over a backup
            raise NotFoundError(f"no scope has {' and '.join(given)}")
        return export(
            engine.database, scopes, checked_path(path), engine.space.name, self.settings.timezone
        )

    def import_file(
        self,
        path: str | Path,
        user_id: str | None = None,
        *,
        app_id: str | None = None,
        agent_id: str | None = None,
        session_id: str | None = None,
    ) -> Imported:
        """Read an export, messages, a ChatGPT export, a Claude Code transcript or a mem0 dump.

        The ids choose among an export's scopes, and say where any other file's messages go.
        The whole file is checked first. Calling it again resumes, and stores nothing twice.
        """
        from graphmem.transfer.archive import is_export
        from graphmem.transfer.batches import Target, batches_of
        from graphmem.transfer.history import read_history
        from graphmem.transfer.replay import Replay
        from graphmem.transfer.restore import Restorer

        engine, ids = self.engine, checked_ids(user_id, app_id, agent_id)
        target = Target(**ids, session_id=optional_name(session_id, "session_id"))
        with opened(checked_path(path)) as file:
            if is_export(file):
                if session_id is not None:
                    raise InvalidInputError("an export is imported by scope: leave out session_id")
                return Restorer(engine.writer, str(path), file, target.selects).run()
            kind, history = read_history(str(path), file, engine.zone)
        client = cast(Adding, self)
        replay = Replay(engine.database, self._batch_of, client.add, client.add_raw)
        return replay.run(kind, batches_of(history, target, self.settings))

    def _batch_of(self, user_id: str, app_id: str, agent_id: str, **arguments: Any) -> Batch:
        scope = self.engine.scope(user_id, app_id, agent_id)
        return self.engine.batch(scope, None, memory_at=None, request_id=None, **arguments)
