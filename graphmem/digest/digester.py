"""Digests one scope: load, mine, compare, word, commit."""

import json
import logging
from collections.abc import Sequence
from datetime import UTC, datetime

from attrs import Factory, asdict, define
from tqdm import tqdm

from graphmem.digest.apart import mine_apart
from graphmem.digest.derive import Deriver, Worded
from graphmem.digest.known import State, read_state
from graphmem.digest.load import attach_vectors, fact_ids, read_facts
from graphmem.digest.mark import Mark, fingerprint_of, with_patterns
from graphmem.digest.mine import STEPS, mine
from graphmem.digest.pace import give_way, pages
from graphmem.digest.reconcile import Change, changes
from graphmem.digest.reword import reworded
from graphmem.errors import ProviderError
from graphmem.inputs import Scope
from graphmem.providers.choose import Providers
from graphmem.store.vectors import VectorSpace
from graphmem.text.times import FOREVER
from graphmem.text.wording import attributed
from graphmem.write.commit import Committer

logger = logging.getLogger("graphmem")
PATTERNS_A_COMMIT, PATTERNS_A_STEP = 20, 5
ATTEMPTS = 3
FACTS_TO_MINE_APART = 100
BAR_AFTER_SECONDS = 3
_STAGES = 4  # of the progress bar: facts, vectors, mining, writing


@define
class Digester:
    """`unasked` is the background's way: it puts off minor changes, and mines apart."""

    committer: Committer
    space: VectorSpace
    providers: Providers
    scope: Scope
    unasked: bool = False
    processed: bool = False
    created: list[str] = Factory(list)
    retired: list[str] = Factory(list)
    error: str | None = None

    def run(self, most_facts: int | None = None) -> bool:
        """False if writers kept overtaking it. The background tries once, and comes back later."""
        return any(self._attempt(most_facts) for _ in range(1 if self.unasked else ATTEMPTS))

    def _attempt(self, most_facts: int | None) -> bool:
        database, now = self.committer.database, datetime.now(UTC)
        state = database.reading(lambda run: read_state(run, self.scope))
        if state is None:
            return True
        last = Mark(**json.loads(state.digested or "{}"))
        usable = now.timestamp() < last.until and (last.exact or self.unasked)
        if usable and last.version == state.version:
            return True
        ids = fact_ids(database, self.scope)
        if most_facts is not None and len(ids) > most_facts:
            return True
        with tqdm(
            desc="Digesting",
            total=_STAGES * len(ids),
            bar_format="{desc}: {percentage:3.0f}%|{bar}| {elapsed}",
            delay=BAR_AFTER_SECONDS,
            disable=self.unasked,
        ) as bar:
            facts = read_facts(database, ids, self.committer.zone, bar.update)
            # Digest's own commit changes the version too, so the facts have the last word.
            seen = fingerprint_of(facts)
            if usable and last.contents == with_patterns(seen, state.known):
                self._note(Mark(state.version, last.contents, last.until, last.exact))
                return True
            self.processed |= bool(facts or state.known)
            attach_vectors(database, facts, bar.update)
            give_way()
            if self.unasked and len(facts) >= FACTS_TO_MINE_APART:
                findings = mine_apart(facts, now)
            else:
                findings = mine(facts, now, lambda: bar.update(len(ids) // STEPS))
            give_way()
            needed = changes(findings, state.known)
            made = [change for change in needed if not (self.unasked and change.is_minor)]
            deriver = self._write(state, made)
            bar.update(_STAGES * len(ids) - bar.n)
        if deriver.complete:
            ends = (fact.valid_until for fact in facts if fact.valid_until and fact.holds_at(now))
            contents = with_patterns(seen, deriver.known.values())
            until = min(ends, default=FOREVER).timestamp()
            self._note(Mark(state.version, contents, until, len(made) == len(needed)))
        return deriver.complete

    def _write(self, state: State, made: Sequence[Change]) -> Deriver:
        deriver = Deriver(self.committer, self.scope, state)
        for some in pages(made, PATTERNS_A_COMMIT, step=PATTERNS_A_STEP):
            # The background words one at a time: a batch would fill the models' threads.
            parts = pages(some, len(some), step=1)
            worded = [each for part in parts for each in self._worded(part)]
            give_way()
            deriver.commit(worded)
        if deriver.ledger_is_behind:
            deriver.commit([])
        self.created += deriver.created
        self.retired += deriver.retired
        return deriver

    def _worded(self, some: Sequence[Change]) -> list[Worded]:
        findings = [change.new for change in some if change.new]
        texts = [finding.text for finding in findings]
        if self.providers.chat and not self.error:
            try:
                texts = reworded(findings, self.providers.chat, self.providers.judge)
            except ProviderError as failure:
                logger.warning("patterns are stored in graphmem's own words: %s", failure)
                self.error = str(failure)
        contents = [attributed(text, f.speaker) for text, f in zip(texts, findings, strict=True)]
        embedded = zip(contents, self.space.embed(contents), strict=True)
        return [(change, *next(embedded)) if change.new else (change, "", None) for change in some]

    def _note(self, mark: Mark) -> None:
        digested = json.dumps(asdict(mark))
        self.committer.database.write("digest/mark", scope=self.scope.key, digested=digested)
