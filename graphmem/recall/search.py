"""One search: gather a pool, rank it, and load the winners."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from itertools import islice

from attrs import evolve, frozen

from graphmem import threads
from graphmem.inputs import Selection, facet
from graphmem.model import Hit, Layer, Memory
from graphmem.ports import Vectors
from graphmem.recall.browse import Browser
from graphmem.recall.gather import gather
from graphmem.recall.hits import HitList
from graphmem.recall.load import load_for_search
from graphmem.recall.patterns import rank_with_patterns
from graphmem.recall.question import Question
from graphmem.results import Routes, SearchResult
from graphmem.store.database import Run
from graphmem.store.vectors import VectorSpace

RELEVANT = 0.35
RERANKED = 30
Reranker = Callable[[str, Sequence[Hit]], list[Hit]]


@frozen
class Search:
    browser: Browser
    space: VectorSpace
    query: str
    as_of: datetime | None
    min_score: float
    workspace_id: str

    def run(self, limit: int, intention_limit: int | None, rerank: Reranker | None) -> SearchResult:
        browser, selection = self.browser, self.browser.selection
        embedded = threads.start("query", lambda: self.space.embed([self.query])[0])

        def find(selection: Selection, count: int) -> SearchResult:
            def read(run: Run) -> tuple[SearchResult, bool]:
                return self._find(run, embedded, selection, count)

            result, torn = browser.database.reading(read)
            return browser.between_writes(read)[0] if torn else result

        wanted = limit if intention_limit is None else 2 * limit
        result = find(selection, max(wanted, RERANKED) if rerank else wanted)
        hits = rerank(self.query, result.hits) if rerank else result.hits
        if intention_limit is not None:
            plans = evolve(selection, facets=[*selection.facets, [facet("kind", "intention")]])
            found = find(plans, 3 * intention_limit).hits if intention_limit else []
            hits = _with_intentions(
                hits,
                Routes.of(found, result.at).proactive[: min(intention_limit, limit)],
                limit,
                result.at,
            )
        hits = _patterns_last(hits[:limit])
        return evolve(result, hits=[hit for hit in hits if hit.score >= self.min_score])

    def _find(
        self, run: Run, embedded: Callable[[], Vectors], selection: Selection, limit: int
    ) -> tuple[SearchResult, bool]:
        """Also says whether a commit was seen half landed."""
        zone, torn = self.browser.zone, False
        at, only = self.as_of or datetime.now(UTC), selection.only(self.as_of)
        question = Question.of(self.query, at.astimezone(zone))
        pool = gather(run, self.space, question, embedded, only, limit)
        if pool is None:
            return SearchResult([], relevant=False), torn
        ranking, found = (
            rank_with_patterns(pool, question),
            HitList(at, time_travel=bool(self.as_of)),
        )
        worthy = (ranked for ranked in ranking.ranked if ranked.score >= self.min_score)
        step = limit + 2
        while len(found.hits) < limit and (batch := [*islice(worthy, step)]):
            ids = [ranked.memory_id for ranked in batch]
            loaded = load_for_search(run, ids, at, zone, only, self.space.parameter(embedded()))
            torn |= loaded.torn
            loaded.allowed -= {m.memory_id for m in loaded.memories.values() if self._elsewhere(m)}
            for ranked in batch:
                found.offer(ranked, loaded)
            step *= 2
        return SearchResult(found.hits[:limit], ranking.relevance >= RELEVANT, at), torn

    def _elsewhere(self, memory: Memory) -> bool:
        """Procedures and tool output belong to their workspace; facts hold everywhere."""
        bound = self.workspace_id and (memory.kind == "procedure" or memory.role == "tool")
        return (
            bool(bound)
            and memory.metadata.get("workspace_id", self.workspace_id) != self.workspace_id
        )


def _patterns_last(hits: list[Hit]) -> list[Hit]:
    """A pattern sums up many turns, and must not come before the one that answers the query."""
    direct = [hit for hit in hits if hit.layer != Layer.DERIVED]
    ceiling = direct[-1].score if direct else 1.0
    patterns = (hit for hit in hits if hit.layer == Layer.DERIVED)
    return direct + [evolve(hit, score=min(hit.score, ceiling)) for hit in patterns]


def _with_intentions(hits: list[Hit], intentions: list[Hit], limit: int, at: datetime) -> list[Hit]:
    """These intentions and no others, and then the best of the rest."""
    taken = {hit.memory_id for hit in Routes.of(hits, at).proactive}
    taken |= {source.memory_id for hit in intentions for source in hit.sources}
    others = [hit for hit in hits if hit.memory_id not in taken][: limit - len(intentions)]
    return sorted(others + intentions, key=lambda hit: -hit.score)
