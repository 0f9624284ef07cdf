"""A set of changes to one scope, built without touching the database."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from attrs import Factory, define

from graphmem.model import Action, Decision, Relation, Span
from graphmem.write.turns import new_id
from graphmem.write.versions import Version


@define
class Plan:
    """`versions` is the working set: what was loaded, and what the plan has made of it."""

    versions: dict[str, Version] = Factory(dict)
    created: list[str] = Factory(list)
    changed: set[str] = Factory(set)
    links: list[dict[str, Any]] = Factory(list)
    uncited: list[dict[str, Any]] = Factory(list)
    source_copies: list[dict[str, Any]] = Factory(list)
    verdicts: list[dict[str, Any]] = Factory(list)
    decisions: list[Decision] = Factory(list)
    judged_turns: list[str] = Factory(list)
    undone: list[str] = Factory(list)

    def create(self, version: Version) -> None:
        self.versions[version.memory_id] = version
        self.created.append(version.memory_id)
        self.touch(version)
        if version.citation:
            self.cite(version, *version.citation)
            for quoted in version.quotes:
                self.cite(version, *quoted)

    def touch(self, *versions: Version) -> None:
        self.changed.update(version.memory_id for version in versions)

    def link(self, start: Version, kind: str, end_id: str, **properties: Any) -> None:
        self.links.append(
            {"start": start.memory_id, "type": kind, "end": end_id, "properties": properties}
        )

    def cite(self, version: Version, turn_id: str, span: Span, *, supports: bool = True) -> None:
        """A citation that does not support the version only marks where its words also stand."""
        self.link(version, "DERIVED_FROM", turn_id, span=list(span), supports=supports)
        self.touch(version)

    def uncite(self, version: Version, turn_id: str, span: Span) -> None:
        self.uncited.append({"start": version.memory_id, "end": turn_id, "span": list(span)})

    def inherit_sources(self, heir: Version, piece: Version) -> None:
        self.source_copies.append({"from": piece.memory_id, "to": heir.memory_id, "after": None})

    def move_sources(self, old: Version, new: Version, after: datetime) -> None:
        self.source_copies.append({"from": old.memory_id, "to": new.memory_id, "after": after})
        new.said_again = [time for time in old.said_again if time > after]
        old.said_again = [time for time in old.said_again if time <= after]

    def supersede(self, old: Version, new: Version, relation: str | None) -> None:
        self.follow(old, new.memory_id, relation, max(new.valid_from, old.valid_from))

    def follow(
        self, old: Version, successor: str | None, relation: str | None, closed_at: datetime | None
    ) -> None:
        """Give `old` another successor, or none."""
        if old.successor in self.versions:
            self.versions[old.successor].predecessors.discard(old.memory_id)
        if successor in self.versions:
            self.versions[successor].predecessors.add(old.memory_id)
        old.successor, old.relation = successor, relation if successor else None
        old.valid_until = min(filter(None, (closed_at, old.ends_at)), default=None)
        self.touch(old)

    def take_out(self, version: Version, *, own_end: bool) -> None:
        """Remove a version from its chain: what it superseded takes its place."""
        closed_at = version.valid_until if version.successor else None
        for old in [self.versions[key] for key in sorted(version.predecessors)]:
            if version.ends_at and not own_end:  # whatever cut it off would have ended `old`
                old.ends_at = min(version.ends_at, old.ends_at or version.ends_at)
            self.follow(old, version.successor, version.relation, closed_at)
        self.follow(version, None, None, None)

    def cut_off(self, old: Version) -> None:
        """What ended `old` is being erased. It stays ended, whatever becomes of its chain."""
        old.ends_at = old.valid_until
        self.touch(old)

    def start_from(
        self, version: Version, source: Mapping[str, Any], stated_start: datetime | None = None
    ) -> None:
        """Date a version that has lost its first source by the next, from read/next_sources.

        `stated_start` is the date from which its own words say that it holds.
        """
        version.memory_at = datetime.fromisoformat(source["at"])
        version.sort_key = f"{source['turn_key']}.{source['start']:06}.{version.memory_id[:4]}"
        start = stated_start or version.memory_at
        version.valid_from = min(start, version.valid_until or start)
        self.touch(version)
        for old_id in sorted(version.predecessors):
            old = self.versions[old_id]
            self.supersede(old, version, old.relation)

    def archive(self, version: Version) -> None:
        version.archived = True
        self.touch(version)

    def record(
        self,
        action: Action,
        relation: Relation | None,
        judge: str,
        probability: float,
        *,
        citation: tuple[str, Span] | None,
        created: Version | None = None,
        retired: Sequence[Version] = (),
        confirmed: Sequence[Version] = (),
        concerned: Sequence[Version] = (),
        **remembered: Any,
    ) -> None:
        verdict_id = new_id()
        targets = _ids([*retired, *confirmed, *concerned])
        created_id = created.memory_id if created else None
        self.decisions.append(
            Decision(verdict_id, action, relation, targets, created_id, judge, probability)
        )
        edges = {"CREATED": [created_id] if created_id else [], "RETIRED": _ids(retired)}
        edges |= {"CONFIRMED": _ids(confirmed), "CONCERNED": _ids(concerned)}
        edges["PROMPTED_BY"] = [citation[0]] if citation else []
        self.verdicts.append(
            {
                "properties": {"verdict_id": verdict_id, "action": action, "relation": relation}
                | {"judge": judge, "probability": probability, "position": len(self.verdicts)}
                | {"span": citation and list(citation[1]), **remembered},
                "edges": [[kind, end] for kind, ends in edges.items() for end in ends],
            }
        )


def _ids(versions: Iterable[Version]) -> list[str]:
    return [version.memory_id for version in versions]
