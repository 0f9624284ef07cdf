"""Changes that a caller asks for by id: update, delete and undo."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from attrs import evolve, frozen

from graphmem.errors import ConflictError, InvalidInputError, NotFoundError
from graphmem.inputs import Message, Scope
from graphmem.model import Layer
from graphmem.ports import Claim, Turn
from graphmem.providers.choose import Providers
from graphmem.store.database import Run
from graphmem.store.nodes import embed_turns, sortable
from graphmem.store.vectors import VectorSpace
from graphmem.text.names import capitalised
from graphmem.text.times import FOREVER
from graphmem.write.candidates import StoredTurn, candidate
from graphmem.write.commit import Committer
from graphmem.write.distiller import Distiller
from graphmem.write.plan import Plan
from graphmem.write.turns import Batch, store_turns
from graphmem.write.versions import Version, load_versions

CALLER = "caller"


@frozen
class Editor:
    committer: Committer
    space: VectorSpace
    scope: Scope
    providers: Providers

    def _load(self, plan: Plan, *ids: str) -> list[Version]:
        plan.versions |= load_versions(
            self.committer.database.read, set(ids) - plan.versions.keys(), FOREVER
        )
        if missing := set(ids) - plan.versions.keys():
            raise NotFoundError(f"no memory has the id {missing.pop()!r}")
        return [plan.versions[key] for key in ids]

    def _current(self, plan: Plan, memory_id: str) -> Version:
        [version] = self._load(plan, memory_id)
        if not version.is_latest:
            hint = f"; its successor is {version.successor}" if version.successor else ""
            raise ConflictError(f"memory {memory_id} is {version.status}{hint}")
        return version

    def update(self, memory_id: str, content: str, metadata: dict[str, object]) -> str:
        """The new text is also stored as a turn, so that the new version has a source."""

        def prepare() -> Callable[[Run], str]:
            plan, zone = Plan(), self.committer.zone
            old = self._current(plan, memory_id)
            if old.layer not in (Layer.FACT, Layer.PROFILE):
                raise InvalidInputError(
                    f"only facts can be updated, and {memory_id} is {old.layer}"
                )
            now = max(datetime.now(UTC), old.memory_at)
            message = Message(content, "user", now, old.speaker)
            batch = Batch.of(self.scope, old.session_id, "", metadata, [message])
            [turn_id], nodes = batch.messages, batch.nodes(zone, pending=False)
            names = [*capitalised(content), *(name for name in old.entities if name in content)]
            claim = Claim(content, old.kind, 0, (0, len(content)), tuple(names))  # type: ignore[arg-type]
            turn = Turn(content, "user", now.astimezone(zone), old.speaker)
            order = max(sortable(now), old.sort_key[:21]) + ".~"
            new = candidate(claim, StoredTurn(turn_id, turn, old.session_id, old.metadata, order))
            if not new.ends_at and old.ends_at and old.ends_at > now:
                new = evolve(new, ends_at=old.ends_at, valid_until=old.ends_at)
            new.valid_from, [new.vector] = now, self.space.embed([new.content])
            vectors = embed_turns(self.space, [(content, old.speaker)])
            plan.create(new)
            plan.supersede(old, new, "OVERRIDE")
            plan.record(
                "ADD", "OVERRIDE", CALLER, 1.0, citation=new.citation, created=new, retired=[old]
            )

            def write(run: Run) -> str:
                store_turns(run, batch, nodes, vectors, self.space.name)
                self.committer.write_plan(run, self.scope, plan)
                return new.memory_id

            return write

        return self.committer.serially(self.scope, prepare)

    def delete(self, memory_id: str) -> Plan:
        """Archiving a turn also archives the current facts that rest on it alone."""

        def decide(plan: Plan) -> None:
            version = self._current(plan, memory_id)
            resting = self.committer.database.read("read/resting_on", turn_ids=[memory_id])
            facts = self._load(plan, *(row["memory_id"] for row in resting))
            retired = [version, *(fact for fact in facts if fact.is_latest)]
            for each in retired:
                plan.archive(each)
            plan.record("DELETE", None, CALLER, 1.0, citation=None, retired=retired)

        return self._commit(decide)

    def undo(self, verdict_id: str) -> Plan:
        distiller = Distiller(self.committer, self.space, self.providers, self.scope, coding=False)

        def decide(plan: Plan) -> None:
            rows = self.committer.database.read("read/verdict", verdict_id=verdict_id)
            if not rows:
                raise NotFoundError(f"no verdict has the id {verdict_id!r}")
            [row] = rows
            verdict = row["verdict"]
            if verdict.get("undone"):
                raise ConflictError(f"verdict {verdict_id} is already undone")
            plan.undone.append(verdict_id)
            targets = self._load(plan, *row["targets"])
            if verdict["action"] == "ADD":
                [created] = self._load(plan, row["created"])
                return self._take_back(plan, created, verdict["relation"] == "TEMPORAL")
            for target in targets:
                plan.touch(target)
                if verdict["action"] == "SKIP":
                    self._withdraw(plan, target, row["turn"], verdict)
                    continue
                _refuse_if_rivalled(distiller, target, verdict_id)
                target.archived = not target.content.strip()  # a turn may be blanked since
                if row["turn"]:
                    plan.uncite(target, row["turn"], verdict["span"])
            return None

        return self._commit(decide)

    def _withdraw(self, plan: Plan, fact: Version, turn_id: str, skip: dict[str, Any]) -> None:
        """Take a repeat from a fact's sources."""
        rows = self.committer.database.read(
            "read/next_sources", turn_ids=[turn_id], span=skip["span"]
        )
        for row in (row for row in rows if row["memory_id"] == fact.memory_id):
            if not row["next"]:  # it keeps the source, so that erasing the turn still erases it
                return self._take_back(plan, fact, False)
            self._load(plan, *fact.predecessors)
            stated = skip["stated_start"] and not fact.predecessors
            start = datetime.fromisoformat(skip["stated_start"]) if stated else None
            plan.start_from(fact, row["next"], start)
        return plan.uncite(fact, turn_id, skip["span"])

    def _take_back(self, plan: Plan, created: Version, temporary: bool) -> None:
        if created.archived:
            raise ConflictError(f"memory {created.memory_id} was deleted since: undo that first")
        if created.relation == "MERGE":
            raise ConflictError(f"memory {created.memory_id} was merged since: undo that first")
        self._load(plan, *created.predecessors)
        plan.take_out(created, own_end=temporary or created.kind == "intention")
        plan.archive(created)

    def _commit(self, decide: Callable[[Plan], None]) -> Plan:
        def prepare() -> Callable[[Run], Plan]:
            plan = Plan()
            decide(plan)
            return lambda run: self.committer.write_plan(run, self.scope, plan)

        return self.committer.serially(self.scope, prepare)


def _refuse_if_rivalled(distiller: Distiller, deleted: Version, verdict_id: str) -> None:
    """What was said while a fact was deleted was never judged against it."""
    if deleted.layer not in (Layer.FACT, Layer.PROFILE):
        return
    for finding in distiller.findings_since(deleted, verdict_id):
        if finding.relation in ("override", "negate", "duplicate"):
            raise ConflictError(
                f"memory {finding.target.memory_id} has taken the place of {deleted.memory_id} "
                "since that was deleted: undo or update it, or add the deleted fact again"
            )
