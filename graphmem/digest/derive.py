"""Writes changes to patterns, in short commits, against the scope as it then is."""

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC
from typing import Any

from attrs import Factory, define

from graphmem.digest.facts import Finding, turns_of
from graphmem.digest.known import Known, State, ledger_of
from graphmem.digest.reconcile import Change
from graphmem.inputs import Scope
from graphmem.model import Layer
from graphmem.ports import Vectors
from graphmem.store.database import Run
from graphmem.store.nodes import sort_key
from graphmem.text.times import FOREVER
from graphmem.text.wording import attributed
from graphmem.write.commit import Committer
from graphmem.write.plan import Plan
from graphmem.write.turns import new_id
from graphmem.write.versions import Version, load_versions

Worded = tuple[Change, str, Vectors | None]


@define
class Deriver:
    """`complete` turns false once a change is dropped because the scope moved on under it."""

    committer: Committer
    scope: Scope
    state: State
    created: list[str] = Factory(list)
    retired: list[str] = Factory(list)
    complete: bool = True
    known: dict[str, Known] = Factory(
        lambda self: {pattern.memory_id: pattern for pattern in self.state.known}, takes_self=True
    )
    _ledger: list[str] = Factory(lambda self: self.state.ledger, takes_self=True)

    @property
    def ledger_is_behind(self) -> bool:
        return self._ledger != ledger_of(self.known.values())

    def commit(self, worded: Sequence[Worded]) -> None:
        plan, known, complete = self.committer.serially(self.scope, lambda: self._prepare(worded))
        self.complete &= complete
        if known is not None:
            self.known, self._ledger = known, ledger_of(known.values())
            self.created += plan.created
            self.retired += sorted(plan.changed.difference(plan.created))

    def _prepare(
        self, worded: Sequence[Worded]
    ) -> Callable[[Run], tuple[Plan, dict[str, Known] | None, bool]]:
        read, plan, known = self.committer.database.read, Plan(), dict(self.known)
        rows = read("digest/state", scope=self.scope.key)
        if not rows or rows[0]["ledger"] != self._ledger:  # erased, or another digest came first
            return lambda run: (plan, None, False)
        changes = [change for change, _, _ in worded]
        olds = [change.old.memory_id for change in changes if change.old]
        facts = {f.memory_id for change in changes if change.new for f in change.new.evidence}
        standing = {row["memory_id"]: row for row in read("digest/standing", ids=list(facts))}
        plan.versions |= load_versions(read, olds, FOREVER)
        complete = True
        for change, content, vector in worded:
            old = plan.versions.get(change.old.memory_id) if change.old else None
            old_stands = not change.old or bool(old and old.is_latest)
            if not old_stands or (change.new and not _still_shown(change.new, standing)):
                complete = False
                continue
            if old:
                del known[old.memory_id]
            if change.new:
                pattern = _create(plan, change.new, content, vector, old)
                known[pattern.memory_id] = pattern
            elif old:
                plan.archive(old)

        def write(run: Run) -> tuple[Plan, dict[str, Known], bool]:
            run("digest/ledger", scope=self.scope.key, ledger=ledger_of(known.values()))
            return self.committer.write_plan(run, self.scope, plan), known, complete

        return write


def _still_shown(finding: Finding, standing: Mapping[str, Any]) -> bool:
    """Whether each fact of the evidence stands as it did when it was mined."""
    return all(
        (row := standing.get(fact.memory_id))
        and row["status"] == ("superseded" if fact.successor else "current")
        and fact.turns.keys() <= set(row["turns"])
        for fact in finding.evidence
    )


def _create(
    plan: Plan, finding: Finding, content: str, vector: Vectors | None, old: Version | None
) -> Known:
    # It is dated by its evidence, not by the clock: from then on, all that it says was known.
    turns, memory_id = turns_of(finding.members), new_id()
    times = [*turns.values(), finding.begins_at, old and old.memory_at]
    ends_at = finding.ends_at and finding.ends_at.astimezone(UTC)
    at = min(max(time for time in times if time).astimezone(UTC), ends_at or FOREVER)
    generation = int(old.sort_key.split(".")[1]) + 1 if old else 0
    noted = {"turns": len(turns)} | ({"subject": finding.subject} if finding.subject else {})
    new = Version(
        memory_id=memory_id,
        content=content,
        statement=attributed(finding.text, finding.speaker),
        kind=finding.kind,
        layer=Layer.DERIVED,
        speaker=finding.speaker,
        metadata=json.dumps({"pattern": noted}, ensure_ascii=False),
        memory_at=at,
        sort_key=sort_key(at, generation, memory_id),
        valid_from=at,
        valid_until=ends_at,
        ends_at=ends_at,
        vector=vector,
    )
    plan.create(new)
    for fact in finding.evidence:
        plan.link(new, "DERIVED_FROM", fact.memory_id, supports=fact.successor is None)
    if old:
        plan.supersede(old, new, "OVERRIDE")
    evidence = frozenset(fact.memory_id for fact in finding.evidence)
    return Known(memory_id=memory_id, kind=finding.kind, turns=len(turns), evidence=evidence)
