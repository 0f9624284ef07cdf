"""Chooses the few memories that the judge should compare with a candidate.

Similarity only ranks here. No threshold on it ever decides anything.
"""

import math
from collections.abc import Sequence
from datetime import timedelta
from itertools import islice

import numpy as np

from graphmem.inputs import Scope, Selection, facet, fingerprint
from graphmem.providers.local.aim import aimed
from graphmem.store import keywords
from graphmem.store.database import Run
from graphmem.store.vectors import VectorSpace
from graphmem.text.tokens import fold, one_script, terms
from graphmem.write.relations import comparable
from graphmem.write.versions import Version, load_versions

# A write may spend this many pairs, shared among its candidates, within these bounds for each.
PAIRS_A_WRITE, FEWEST_TARGETS, MOST_TARGETS = 16, 4, 8


class Shortlists:
    """What the store offers for each candidate of one write."""

    def __init__(self, run: Run, space: VectorSpace, scope: Scope, candidates: Sequence[Version]):
        self.size = min(max(PAIRS_A_WRITE // len(candidates), FEWEST_TARGETS), MOST_TARGETS)
        self._space = space
        earliest = min(new.memory_at for new in candidates)
        selection = Selection([scope.owner], [[facet("agent", scope.agent_id)]])
        only = selection.only(open_at=earliest + timedelta(microseconds=1))
        self._ids = [new.memory_id for new in candidates]
        self._positions = {key: position for position, key in enumerate(self._ids)}
        self._vectors = np.stack([new.vector for new in candidates if new.vector is not None])
        self._aims = aimed(space.name, self._vectors)
        nearest = space.nearest(run, self._aims, only, 2 * self.size)
        rows = run(
            "read/shortlist",
            scope=scope.key,
            open_at=only["open_at"],
            count=self.size // 2,
            candidates=[
                {
                    "vector": space.parameter(aim),
                    "keywords": keywords.any_of([scope.owner], terms(new.statement)),
                    "entities": [fingerprint(scope.key, "entity", fold(n)) for n in new.entities],
                }
                for new, aim in zip(candidates, self._aims, strict=True)
            ],
        )
        self._cosines = {
            new.memory_id: dict(near) | {key: 2 * score - 1 for key, score in row["found"]}
            for new, near, row in zip(candidates, nearest, rows, strict=True)
        }
        offered = {key for cosines in self._cosines.values() for key in cosines}
        self.versions = load_versions(run, offered, earliest)
        # A late report belongs at one place in a chain, and similarity cannot say which.
        changed_since = [
            key
            for key, version in self.versions.items()
            if version.successor or (version.predecessors and version.memory_at > earliest)
        ]
        if changed_since:
            chains = run("read/chains_since", ids=changed_since, open_at=only["open_at"])
            others = {row["memory_id"] for row in chains} - offered
            self.versions |= load_versions(run, others, earliest)
        self._terms: dict[str, set[str]] = {}

    def targets(self, new: Version, versions: dict[str, Version]) -> list[Version]:
        """`versions` is the plan's working set, with what this write has kept so far."""
        position = self._positions[new.memory_id]
        alike = self._vectors[:position] @ self._aims[position]
        earlier = ((self._ids[index], float(alike[index])) for index in np.argsort(-alike))
        kept = (
            (key, cosine)
            for key, cosine in earlier
            if key in versions and comparable(versions[key], new)
        )
        cosines = _along_chains(
            dict(islice(kept, 4 * self.size)) | self._cosines[new.memory_id], versions
        )
        chained = sorted(
            (versions[key] for key in cosines if versions[key].successor),
            key=lambda version: version.sort_key,
        )
        remote = _past_the_next_change(new, chained)
        ranked = sorted(
            cosines,
            key=lambda key: (key in remote, -self._score(new, versions[key], cosines[key])),
        )
        usable = (
            version
            for version in map(versions.__getitem__, ranked)
            if version.is_open_at(new.memory_at) and comparable(version, new)
        )
        return list(islice(usable, self.size))

    def _score(self, new: Version, old: Version, cosine: float) -> float:
        if old.statement == new.statement:
            return math.inf
        ours, theirs = self._words(new), self._words(old)
        overlap = len(ours & theirs) / max(1, min(len(ours), len(theirs)))
        # A fact is most often changed in the language that it was said in.
        prior = 0.4 * one_script(old.statement, new.statement) + 0.1 * (old.kind == "profile")
        return float(self._space.closeness(cosine)) + 0.5 * overlap + prior

    def _words(self, version: Version) -> set[str]:
        if version.statement not in self._terms:
            self._terms[version.statement] = set(terms(version.statement))
        return self._terms[version.statement]


def _along_chains(cosines: dict[str, float], versions: dict[str, Version]) -> dict[str, float]:
    """Any version of a chain stands for the others."""
    shared: dict[str, float] = {}
    for start in sorted(cosines, key=cosines.__getitem__, reverse=True):
        reached = [start]
        for key in reached:
            if key in versions and key not in shared:
                shared[key] = cosines[start]
                reached += filter(
                    None, [versions[key].successor, *sorted(versions[key].predecessors)]
                )
    return shared


def _past_the_next_change(new: Version, chained: Sequence[Version]) -> set[str | None]:
    """The versions that supersede one which is itself later than the candidate."""
    remote: set[str | None] = set()
    for old in chained:
        if old.memory_id in remote or (old.sort_key > new.sort_key and not old.archived):
            remote.add(old.successor)
    return remote
