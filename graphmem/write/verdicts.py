"""Each verdict as a mutation of the plan. Pure: no model, no database, no clock."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, tzinfo
from typing import Any

from attrs import evolve, frozen

from graphmem.model import Layer, Relation
from graphmem.store.nodes import sortable
from graphmem.text.dates import exception_window, stated_limit
from graphmem.text.periods import Period
from graphmem.write.plan import Plan
from graphmem.write.relations import Finding
from graphmem.write.turns import new_id
from graphmem.write.versions import Version


@frozen
class Ruling:
    """Applies to the plan what was found about one candidate.

    `merged` gives the text and vector of two versions as one, or None if they are better apart.
    """

    plan: Plan
    new: Version
    judge: str
    zone: tzinfo
    merged: Callable[[Version, Version], Version | None]

    def apply(self, findings: Sequence[Finding]) -> None:
        new = self.new
        if new.kind == "forget":
            return self._forget([f for f in findings if f.relation == "forget"])
        # For a target that was said later, the finding is how it bears on the candidate.
        later = sorted((f for f in findings if f.target.sort_key > new.sort_key), key=_said)
        earlier = [f for f in findings if f.target.sort_key < new.sort_key]

        def having(some: Sequence[Finding], *relations: str) -> list[Finding]:
            return [finding for finding in some if finding.relation in relations]

        stale, repeats = having(earlier, "override", "negate"), having(earlier, "duplicate")
        newer = having(later, "override", "negate", "duplicate")[:1]
        if repeats:
            repeat = max(repeats, key=lambda finding: finding.probability)
            # Only a repeat that settles a conflict is news.
            stale = [f for f in stale if f.target.memory_id in repeat.target.conflicts]
            if not stale:
                return self._skip(repeat)
            stale.append(repeat)
        # A version that supersedes another cannot begin sooner: the report is filed behind it.
        if not stale and having(newer, "duplicate") and not newer[0].target.predecessors:
            return self._skip(newer[0])

        if stale:
            self._override(stale)
        elif baselines := having(earlier, "temporal"):
            self._except(baselines, exception_window(new.statement, self._local_time))
        elif rivals := having(findings, "conflict"):
            self._add("CONFLICT", rivals, "CONFLICTS_WITH")
            new.conflicts |= {rival.target.memory_id for rival in rivals}
        elif not any(self._merge(piece) for piece in having(earlier, "merge")[:1]):
            limit = new.kind == "profile" and stated_limit(new.statement, self._local_time)
            if limit:
                self._except([], limit)
            else:
                related = having(findings, "supplement", "merge", "temporal")[:1]
                self._add("SUPPLEMENT", related, "SUPPLEMENTS")
        for finding in newer:
            self._file_behind(finding)
        return None

    @property
    def _local_time(self) -> datetime:
        return self.new.memory_at.astimezone(self.zone)

    def _record(self, relation: Relation, findings: Sequence[Finding], role: str) -> None:
        if relation != "SUPPLEMENT" and any(f.target.layer == Layer.PROFILE for f in findings):
            self.new.layer, self.new.kind = Layer.PROFILE, "profile"
        self.plan.record(
            "ADD",
            relation,
            self.judge,
            min((finding.probability for finding in findings), default=1.0),
            citation=self.new.citation,
            created=self.new,
            **{role: [finding.target for finding in findings]},
        )

    def _add(self, relation: Relation, findings: Sequence[Finding], edge: str) -> None:
        self.plan.create(self.new)
        for finding in findings:
            self.plan.link(self.new, edge, finding.target.memory_id)
        self._record(relation, findings, "concerned")

    def _except(self, baselines: Sequence[Finding], window: Period) -> None:
        new = self.new
        new.valid_from = window.start.astimezone(UTC)
        new.valid_until = new.ends_at = window.end.astimezone(UTC)
        self._add("TEMPORAL", baselines, "EXCEPTION_TO")

    def _skip(self, repeat: Finding) -> None:
        old, new = repeat.target, self.new
        before: dict[str, Any] = {}
        assert new.citation
        self.plan.cite(old, *new.citation)
        old.said_again.append(new.memory_at)
        if new.sort_key < old.sort_key:  # it was true sooner than we knew
            before = {"was_said_at": old.memory_at, "was_valid_from": old.valid_from}
            old.said_again.append(old.memory_at)
            old.memory_at, old.sort_key = new.memory_at, new.sort_key
            old.valid_from = min(old.valid_from, new.valid_from)
        self.plan.record(
            "SKIP",
            None,
            self.judge,
            repeat.probability,
            citation=new.citation,
            confirmed=[old],
            **before,
        )

    def _forget(self, named: Sequence[Finding]) -> None:
        citation = self.new.citation
        current = [finding for finding in named if finding.target.is_latest]
        assert citation
        for finding in current:
            self.plan.archive(finding.target)
            self.plan.cite(finding.target, *citation, supports=False)
        if current:
            sureness = min(finding.probability for finding in current)
            retired = [finding.target for finding in current]
            self.plan.record(
                "DELETE", None, self.judge, sureness, citation=citation, retired=retired
            )

    def _override(self, stale: Sequence[Finding]) -> None:
        plan, new = self.plan, self.new
        said = [time for f in stale for time in (f.target.memory_at, *f.target.said_again)]
        if new.valid_from <= max(time for time in said if time <= new.memory_at):
            new.valid_from = new.memory_at  # its own date would overlap evidence for the old
        plan.create(new)
        for finding in stale:
            old = finding.target
            resumed = self._resume(old)
            # A late report goes into the chain just after the version that it ends.
            if resumed and not new.successor:
                plan.supersede(new, resumed, "OVERRIDE")
            elif old.successor and not new.successor:
                plan.follow(new, old.successor, old.relation, old.valid_until)
            plan.supersede(old, new, _EDGE_RELATIONS[finding.relation])
            if finding.relation == "duplicate":
                plan.inherit_sources(new, old)
        denied = all(finding.relation == "negate" for finding in stale)
        self._record("NEGATE" if denied else "OVERRIDE", stale, "retired")

    def _resume(self, old: Version) -> Version | None:
        """What was said again after a late report became true again: a version of its own."""
        again = min((time for time in old.said_again if time > self.new.memory_at), default=None)
        if again is None:
            return None
        resumed = evolve(
            old,
            memory_id=new_id(),
            memory_at=again,
            valid_from=again,
            sort_key=f"{sortable(again)}.{old.sort_key.partition('.')[2]}",
            successor=None,
            predecessors=set(),
            conflicts=set(),
            citation=None,
        )
        self.plan.create(resumed)
        self.plan.follow(resumed, old.successor, old.relation, old.valid_until)
        self.plan.move_sources(old, resumed, self.new.memory_at)
        return resumed

    def _file_behind(self, newer: Finding) -> None:
        heir = newer.target
        if not self.new.successor:
            if heir.valid_from <= self.new.memory_at:  # its own date is disproved by this report
                heir.valid_from = heir.memory_at
                self.plan.touch(heir)
            self.plan.supersede(
                self.new, heir, "NEGATE" if newer.relation == "negate" else "OVERRIDE"
            )

    def _merge(self, piece: Finding) -> bool:
        old, new = piece.target, self.new
        plain = old.is_latest and not (old.ends_at or old.conflicts)
        whole = (
            plain
            and all(time <= new.memory_at for time in old.said_again)
            and self.merged(old, new)
        )
        if not whole:
            return False
        new.content, new.statement, new.vector = whole.content, whole.statement, whole.vector
        new.entities = tuple(dict.fromkeys([*old.entities, *new.entities]))
        new.valid_from, new.event = new.memory_at, new.event or old.event
        self.plan.create(new)
        self.plan.supersede(old, new, "MERGE")
        self.plan.inherit_sources(new, old)
        self._record("MERGE", [piece], "retired")
        return True


_EDGE_RELATIONS = {"override": "OVERRIDE", "negate": "NEGATE", "duplicate": "MERGE"}


def _said(finding: Finding) -> str:
    return finding.target.sort_key
