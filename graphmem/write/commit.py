"""Commits a plan in one transaction, as if writers to a scope took turns."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import tzinfo
from functools import partial
from typing import Any, TypeVar

from attrs import frozen

from graphmem.errors import StoreError
from graphmem.inputs import Scope, facet, fingerprint, metadata_facets
from graphmem.model import Layer
from graphmem.store.database import Database, Run
from graphmem.store.nodes import text_properties
from graphmem.store.schema import require_embedder
from graphmem.text.times import FOREVER, NEVER
from graphmem.text.tokens import fold
from graphmem.write.plan import Plan
from graphmem.write.turns import new_id
from graphmem.write.versions import Version

T = TypeVar("T")
PLACE_HELD_SECONDS = 3.0


@frozen
class Committer:
    database: Database
    embedder: str
    zone: tzinfo

    def serially(self, scope: Scope, prepare: Callable[[], Callable[[Run], T]]) -> T:
        """`prepare` reads and decides, outside any transaction, and returns what to write.

        That is written only if the scope has not changed since. A writer that loses joins a
        queue, and nobody commits ahead of the queue, so no writer starves. A place in it lapses
        unless renewed, so a writer that dies holds nobody up for long.
        """
        writer, held_for, queued = new_id(), PLACE_HELD_SECONDS, False
        written: tuple[T] | None = None

        def lock(run: Run, *, join: bool) -> tuple[str | None, int]:
            [row] = run("write/lock", scope=scope.key, writer=writer, join=join, seconds=held_for)
            require_embedder(row["store"], self.embedder)
            return row["version"], row["ahead"]

        def finish(run: Run) -> tuple[T] | None:
            nonlocal written
            latest, ahead = lock(run, join=True)
            landed = written and writer[:8] in (latest or "")  # only the answer to it was lost
            if not landed:
                if (latest, ahead) != (version, 0):
                    return None
                written = (write(run),)
            run("write/unlock", scope=scope.key, writer=writer, changed=not landed)
            return written

        try:
            while True:
                idle = [] if queued else self.database.read("read/scope_version", scope=scope.key)
                version, ahead = (
                    (idle[0]["version"], 0)
                    if idle
                    else self.database.writing(partial(lock, join=queued))
                )
                if ahead:
                    queued = True
                    time.sleep(min(0.005 * ahead, 0.5))
                    continue
                started = time.monotonic()
                try:
                    write = prepare()
                except (LookupError, TypeError):
                    # An erasure between two reads leaves a gap in what they gave.
                    if self.database.writing(partial(lock, join=queued))[0] == version:
                        raise
                    continue
                if done := self.database.writing(finish):
                    return done[0]
                queued, held_for = True, PLACE_HELD_SECONDS + 3 * (time.monotonic() - started)
        except BaseException as error:
            if queued and not isinstance(error, StoreError):
                with suppress(StoreError):
                    self.database.write(
                        "write/unlock", scope=scope.key, writer=writer, changed=False
                    )
            raise

    def write_plan(self, run: Run, scope: Scope, plan: Plan) -> Plan:
        run(
            "write/plan",
            scope=scope.key,
            plan={
                "created": [self._node(scope, plan.versions[key]) for key in plan.created],
                "changed": [_standing(plan.versions[key]) for key in sorted(plan.changed)],
                "uncited": plan.uncited,
                "links": plan.links,
                "source_copies": plan.source_copies,
                "verdicts": plan.verdicts,
                "judged_turns": plan.judged_turns,
                "undone": plan.undone,
            },
        )
        return plan

    def _node(self, scope: Scope, version: Version) -> dict[str, Any]:
        assert version.vector is not None
        said_at = version.memory_at.astimezone(self.zone)
        properties = text_properties(scope.owner, version.content, "user", said_at) | {
            "memory_id": version.memory_id,
            "scope": scope.key,
            "owner": scope.owner,
            "layer": str(version.layer),
            "kind": version.kind,
            "statement": None if version.statement == version.content else version.statement,
            "role": "user",
            "speaker": version.speaker,
            "session_id": version.session_id,
            "metadata": version.metadata,
            "event_from": version.event and version.event.start,
            "event_until": version.event and version.event.end,
            "facets": [
                facet("agent", scope.agent_id),
                facet("kind", version.kind),
                *metadata_facets(json.loads(version.metadata or "{}")),
            ],
        }
        subject = min(version.entities, key=version.statement.find, default=None)
        return {
            "properties": properties | _standing(version)["properties"],
            "vector": version.vector.tolist(),
            "entities": [
                {"key": fingerprint(scope.key, "entity", fold(name)), "name": name}
                | {"is_subject": name == subject}
                for name in version.entities
            ],
        }


def _standing(version: Version) -> dict[str, Any]:
    targetable = not version.archived and version.layer in (Layer.FACT, Layer.PROFILE)
    return {
        "memory_id": version.memory_id,
        "successor": version.successor,
        "relation": version.relation,
        "properties": {
            "status": version.status,
            "is_latest": version.is_latest,
            "memory_at": version.memory_at,
            "sort_key": version.sort_key,
            "valid_from": version.valid_from,
            "valid_until": version.valid_until,
            "ends_at": version.ends_at,
            "open_until": (version.valid_until or FOREVER) if targetable else NEVER,
        },
    }
