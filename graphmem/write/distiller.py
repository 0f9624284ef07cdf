"""Judges pending turns: extract, shortlist, judge, plan, commit."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any, TypeVar, get_args

from attrs import evolve

from graphmem.errors import GraphMemError, ProviderError
from graphmem.inputs import Scope
from graphmem.ports import Claim, ClaimKind, Pair, Turn, Vectors
from graphmem.providers.choose import Providers
from graphmem.store.database import Run
from graphmem.store.nodes import embed_turns, store_vectors
from graphmem.store.vectors import VectorSpace
from graphmem.text.tokens import HAS_UNSPACED, estimate_tokens, terms
from graphmem.text.wording import ONE_CLAIM_TOKENS, attributed
from graphmem.write.candidates import StoredTurn, candidate
from graphmem.write.commit import Committer
from graphmem.write.plan import Plan
from graphmem.write.procedures import procedures
from graphmem.write.relations import Finding, relation_between, same_words
from graphmem.write.shortlist import Shortlists
from graphmem.write.verdicts import Ruling
from graphmem.write.versions import Version, load_versions

T = TypeVar("T")
TURNS_A_PLAN = 100


class Distiller:
    """One write. It keeps every model's answer, so that after a lost race only news is judged."""

    def __init__(
        self,
        committer: Committer,
        space: VectorSpace,
        providers: Providers,
        scope: Scope,
        coding: bool,
    ) -> None:
        self.vectors: dict[str, Vectors] = {}
        self._committer = committer
        self._space = space
        self._providers = providers
        self._scope = scope
        self._coding = coding
        self._claims: dict[tuple[Turn, ...], Sequence[Claim]] = {}
        self._odds: dict[Pair, Mapping[str, float]] = {}
        self._merges: dict[Pair, str | None] = {}

    def distill(self, turn_ids: Sequence[str]) -> Plan:
        return self._committer.serially(self._scope, lambda: self._prepare(turn_ids))

    def findings_since(self, fact: Version, verdict_id: str) -> list[Finding]:
        """How a stored fact bears on those that have come since a verdict set it aside."""
        fact = evolve(fact)
        self._embed([fact])
        shortlists = Shortlists(self._read, self._space, self._scope, [fact])
        near = {old.memory_id: old for old in shortlists.targets(fact, shortlists.versions)}
        news = self._read("read/news_since", ids=list(near), verdict_id=verdict_id)
        return self._findings(fact, [near[row["memory_id"]] for row in news])

    def _prepare(self, turn_ids: Sequence[str]) -> Callable[[Run], Plan]:
        rows = [row["turn"] for row in self._read("read/pending_turns", ids=list(turn_ids))]
        bare = [row for row in rows if not row["embedded"]]
        late_vectors = embed_turns(self._space, [(row["content"], row["speaker"]) for row in bare])
        plan = Plan(judged_turns=[row["memory_id"] for row in rows])
        self._decide(plan, rows)

        def write(run: Run) -> Plan:
            store_vectors(
                run, {row["memory_id"]: v for row, v in zip(bare, late_vectors, strict=True)}
            )
            return self._committer.write_plan(run, self._scope, plan)

        return write

    def _read(self, name: str, /, **parameters: Any) -> list[Any]:
        return self._committer.database.read(name, **parameters)

    def _decide(self, plan: Plan, rows: list[dict[str, Any]]) -> None:
        candidates = [
            new
            for _, session in groupby(rows, key=lambda row: row["session_id"])
            for new in self._candidates(list(session))
        ]
        worded = [new for new in candidates if new.statement]
        if worded:
            self._embed(worded)
            shortlists = Shortlists(self._read, self._space, self._scope, worded)
            plan.versions |= shortlists.versions
            # One batch, on the guess that every candidate is kept; the loop asks for the rest.
            guess = plan.versions | {new.memory_id: new for new in worded}
            self._ask([_pair(old, new) for new in worded for old in shortlists.targets(new, guess)])
        for new in candidates:
            if new.statement:
                findings = self._findings(new, shortlists.targets(new, plan.versions))
            else:
                findings = [Finding(old, "forget", 1.0) for old in self._said_last(plan, new)]
            for old in (finding.target for finding in findings):
                # It may have to be resumed after a late report, as a version of its own.
                if old.vector is None and any(time > new.memory_at for time in old.said_again):
                    self._embed([old])
            judge, zone = self._providers.judge.name, self._committer.zone
            Ruling(plan, new, judge, zone, self._merged).apply(findings)

    def _candidates(self, rows: list[dict[str, Any]]) -> list[Version]:
        turns = tuple(map(self._turn, rows))
        extractor, before = self._providers.extractor, [*map(self._turn, rows[0]["before"][::-1])]
        if turns not in self._claims:
            self._claims[turns] = _call(
                extractor.name, lambda: list(extractor.extract(turns, before))
            )
        # Whatever the extractor says, only a user's words become facts.
        sources = {
            index: StoredTurn(
                row["memory_id"], turn, row["session_id"], row["metadata"], row["sort_key"]
            )
            for index, (row, turn) in enumerate(zip(rows, turns, strict=True))
            if turn.role == "user"
        }
        found = []
        for claim in self._claims[turns]:
            _check(claim, turns, extractor.name)
            if claim.turn in sources and list(claim.span) not in rows[claim.turn]["cited"]:
                found.append(candidate(claim, sources[claim.turn]))
        if self._coding:
            tasks = {
                source.memory_id: source for i, source in sources.items() if not rows[i]["cited"]
            }
            found += procedures(self._committer.database.read, tasks)
        return sorted(found, key=lambda new: new.sort_key[:-5])

    def _turn(self, row: Mapping[str, Any]) -> Turn:
        at = datetime.fromisoformat(row["at"]).astimezone(self._committer.zone)
        return Turn(row["content"], row["role"], at, row["speaker"])

    def _embed(self, versions: Sequence[Version]) -> None:
        missing = [*{version.content for version in versions} - self.vectors.keys()]
        self.vectors |= zip(missing, self._space.embed(missing), strict=True)
        for version in versions:
            version.vector = self.vectors[version.content]

    def _ask(self, pairs: Sequence[Pair]) -> None:
        self._odds |= {p: {"duplicate": 1.0} for p in pairs if same_words(p.earlier, p.new)}
        judge, unasked = (
            self._providers.judge,
            [*dict.fromkeys(p for p in pairs if p not in self._odds)],
        )
        if unasked:
            self._odds |= _call(
                judge.name, lambda: dict(zip(unasked, map(dict, judge.judge(unasked)), strict=True))
            )

    def _findings(self, new: Version, targets: Sequence[Version]) -> list[Finding]:
        if new.kind == "forget":
            targets = [old for old in targets if old.sort_key < new.sort_key]
        self._ask([_pair(old, new) for old in targets])
        return [
            Finding(old, *relation_between(*_in_order(old, new), self._odds[_pair(old, new)]))
            for old in targets
        ]

    def _said_last(self, plan: Plan, request: Version) -> list[Version]:
        """The facts that "forget that" points at: the speaker's latest, here or one turn back."""
        assert request.citation
        turn_id = request.citation[0]
        [row] = self._read("read/said_last", turn_id=turn_id)
        for source in (turn_id, row["turn_id"]):
            cited = {link["start"] for link in plan.links if link["end"] == source}
            if ids := cited | set(row["facts"] if source != turn_id else []):
                missing = ids - plan.versions.keys()
                plan.versions |= load_versions(
                    self._committer.database.read, missing, request.memory_at
                )
                return [plan.versions[key] for key in sorted(ids)]
        return []

    def _merged(self, old: Version, new: Version) -> Version | None:
        whole = evolve(new)
        if not set(terms(old.statement)) <= set(terms(new.statement)) or old.content != attributed(
            old.statement, old.speaker
        ):
            pieces = [
                version.content.removeprefix(attributed("", version.speaker))
                for version in (old, new)
            ]
            whole.statement = self._merge_text(Pair(*pieces))
            whole.content = attributed(whole.statement, new.speaker)
        if estimate_tokens(whole.statement) > ONE_CLAIM_TOKENS or old.speaker != new.speaker:
            return None
        self._embed([whole])
        return whole

    def _merge_text(self, pair: Pair) -> str:
        merger = self._providers.merger
        if merger and pair not in self._merges:
            self._merges[pair] = _call("merger", lambda: merger.merge([pair.earlier, pair.new]))
        stop, space = ("。", "") if HAS_UNSPACED.search(pair.earlier) else (".", " ")
        first = pair.earlier if pair.earlier.endswith(tuple(".!。！")) else pair.earlier + stop
        return self._merges.get(pair) or first + space + pair.new


def _in_order(one: Version, other: Version) -> tuple[Version, Version]:
    return (one, other) if one.sort_key < other.sort_key else (other, one)


def _pair(one: Version, other: Version) -> Pair:
    return Pair(*(version.statement for version in _in_order(one, other)))


def _call(provider: str, work: Callable[[], T]) -> T:
    try:
        return work()
    except GraphMemError:
        raise
    except Exception as error:
        raise ProviderError(f"{provider} failed: {type(error).__name__}: {error}") from error


def _check(claim: Claim, turns: Sequence[Turn], extractor: str) -> None:
    if not (
        isinstance(claim, Claim)
        and claim.kind in get_args(ClaimKind)
        and (claim.text.strip() or claim.kind == "forget")
        and 0 <= claim.turn < len(turns)
        and 0 <= claim.span[0] < claim.span[1] <= len(turns[claim.turn].content)
    ):
        raise ProviderError(f"{extractor} gave a claim with no text, kind, turn or span that fits")
