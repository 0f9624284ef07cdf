"""Physical erasure: the text is left in no node, relationship, index or derived memory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from attrs import frozen

from graphmem.errors import ProviderError
from graphmem.inputs import Scope
from graphmem.model import Layer, Span
from graphmem.store.database import Run
from graphmem.store.nodes import embed_turns, store_vectors, text_properties
from graphmem.text.echoes import Statement
from graphmem.text.sentences import blank, restatements
from graphmem.text.times import FOREVER
from graphmem.text.tokens import forget_cached_words
from graphmem.write.echo_search import ByKeywords, ByReading, Echoes
from graphmem.write.plan import Plan
from graphmem.write.relations import same_words
from graphmem.write.versions import Version, load_versions
from graphmem.write.writer import Writer

BATCH = 2000
CHOSEN_BATCH = 1000  # each takes what rests on it along
FEW = 500  # for more, reading the scope's replies once is quicker than searching for each echo


@frozen
class Eraser:
    writer: Writer
    scope: Scope

    def erase(self, ids: Sequence[str]) -> int:
        committer, total = self.writer.committer, 0
        try:
            echoes = (
                ByReading(self._read, self.scope, set(ids))
                if len(ids) > FEW
                else ByKeywords(self._read, self.scope)
            )
            for start in range(0, len(ids), CHOSEN_BATCH):
                prepare = partial(self._prepare, ids[start : start + CHOSEN_BATCH], echoes)
                deleted, reopened = committer.serially(self.scope, prepare)
                echoes.blanked()
                self.writer.judge(self.scope, reopened)
                total += deleted
        finally:
            forget_cached_words()
        return total

    def erase_scope(self) -> int:
        def some(run: Run) -> tuple[int, bool]:
            [row] = run("write/erase_scope", scope=self.scope.key, count=BATCH)
            return row["deleted"], row["done"]

        total, done = 0, False
        while not done:
            deleted, done = self.writer.committer.serially(self.scope, lambda: some)
            total += deleted
        forget_cached_words()
        return total

    def _read(self, name: str, /, **parameters: Any) -> list[Any]:
        return self.writer.committer.database.read(name, **parameters)

    def _prepare(
        self, ids: Sequence[str], echoes: ByKeywords | ByReading
    ) -> Callable[[Run], tuple[int, list[str]]]:
        plan = Plan()

        def load(wanted: Iterable[str]) -> set[str]:
            keys = set(wanted)
            missing = keys - plan.versions.keys()
            plan.versions |= load_versions(self.writer.committer.database.read, missing, FOREVER)
            return keys & plan.versions.keys()

        def related(name: str, **parameters: Any) -> set[str]:
            return load(row["memory_id"] for row in self._read(name, **parameters))

        turns = set(self._read("read/turns_among", ids=list(ids))[0]["ids"])
        unsaid = related("read/older_versions", ids=list(set(ids) - turns))
        resting = related("read/resting_on", turn_ids=list(turns))
        quoting = related("read/quoting", ids=list(unsaid | resting))
        doomed = turns | unsaid | resting | quoting
        citing = related("read/citing", turn_ids=list(turns))
        load(old for key in (doomed | citing) - turns for old in plan.versions[key].predecessors)
        for key in sorted(doomed - turns, key=lambda key: plan.versions[key].sort_key):
            _close_gap(plan, plan.versions[key])
        staying = citing - doomed
        for row in (
            self._read("read/next_sources", turn_ids=list(turns), span=None) if staying else ()
        ):
            if row["next"] and row["memory_id"] in staying:
                _start_later(plan, plan.versions[row["memory_id"]], row["next"])
        plan.touch(*map(plan.versions.__getitem__, citing))
        plan.changed -= doomed

        gone = {key: plan.versions[key] for key in unsaid | resting}
        worded = {key: fact for key, fact in gone.items() if fact.layer != Layer.DERIVED}
        blanked = self._blanked_turns(unsaid, self._echoes(worded, echoes), turns)
        vectors = {}
        with suppress(ProviderError):  # erasure must not wait on a model; `distill` embeds later
            kept = [turn for turn in blanked if turn["properties"]["content"].strip()]
            texts = [(turn["properties"]["content"], turn["speaker"]) for turn in kept]
            embedded = embed_turns(self.writer.space, texts)
            vectors = {turn["memory_id"]: v for turn, v in zip(kept, embedded, strict=True)}

        def write(run: Run) -> tuple[int, list[str]]:
            run("write/blank_turns", turns=blanked, embedded=list(vectors))
            store_vectors(run, vectors)
            reopened = run("write/reopen_turns", ids=list(quoting - unsaid - resting))
            run("write/erase_marks", scope=self.scope.key, ids=list(turns))
            run("write/erase", ids=list(doomed))
            if plan.changed:
                self.writer.committer.write_plan(run, self.scope, plan)
            return len(doomed), [row["memory_id"] for row in reopened]

        return write

    def _echoes(self, facts: dict[str, Version], search: ByKeywords | ByReading) -> Echoes:
        """Where the facts may be repeated: in the answers to them, or anywhere else."""
        answers = [
            (row["memory_id"], Statement.of(facts[row["fact_id"]].statement))
            for row in self._read("read/answers", ids=list(facts))
        ]
        named = {fact.statement for fact in facts.values() if fact.entities}
        texts = {fact.statement for fact in facts.values()}
        return answers + search.find(
            {text: Statement.out_of_context(text, named=text in named) for text in texts}
        )

    def _blanked_turns(
        self, facts: set[str], echoes: Echoes, turns: set[str]
    ) -> list[dict[str, Any]]:
        """The turns that stay, without the erased facts' spans or any echo of their words."""
        owner, echoed = self.scope.owner, defaultdict[str, list[Statement]](list)
        for turn_id, statement in echoes:
            echoed[turn_id].append(statement)
        rows = self._read("read/turns_holding", facts=list(facts), echoing=[*echoed.keys() - turns])
        spans: dict[str, list[Span]] = {
            row["memory_id"]: row["spans"] + restatements(row["content"], echoed[row["memory_id"]])
            for row in rows
        }
        return [
            {
                "memory_id": row["memory_id"],
                "speaker": row["speaker"],
                "properties": text_properties(
                    owner,
                    blank(row["content"], spans[row["memory_id"]]),
                    row["role"],
                    datetime.fromisoformat(row["at"]).astimezone(self.writer.committer.zone),
                ),
            }
            for row in rows
            if spans[row["memory_id"]] and row["memory_id"] not in turns
        ]


def _says_the_same(old: Version, new: Version) -> bool:
    """Whether `new` merely carried `old` on: as a merged whole, or in the same words."""
    unbroken = old.valid_until == new.valid_from and not new.archived
    return old.relation == "MERGE" or (unbroken and same_words(old.statement, new.statement))


def _close_gap(plan: Plan, doomed: Version) -> None:
    """What it carried on takes its place. Anything else that was retired stays so."""
    for old in [plan.versions[key] for key in doomed.predecessors]:
        if old.layer != Layer.DERIVED and _says_the_same(old, doomed):
            old.archived |= doomed.archived
            old.ends_at = min(filter(None, (old.ends_at, doomed.ends_at)), default=None)
            closed_at = doomed.valid_until
        else:
            old.archived |= old.layer == Layer.DERIVED and not doomed.successor
            plan.cut_off(old)
            closed_at = old.valid_until
        merged_on = old.relation == "MERGE" or doomed.relation != "MERGE"
        plan.follow(
            old, doomed.successor, doomed.relation if merged_on else old.relation, closed_at
        )
    plan.follow(doomed, None, None, None)


def _start_later(plan: Plan, version: Version, source: dict[str, Any]) -> None:
    for old in [plan.versions[key] for key in version.predecessors]:
        if not _says_the_same(old, version):
            plan.cut_off(old)
    plan.start_from(version, source, version.stated_start)
