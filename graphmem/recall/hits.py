"""From ranked ids to hits that are true at the time asked about. Pure."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from attrs import Factory, define, evolve, fields

from graphmem.model import Hit, Layer, Memory
from graphmem.recall.load import Loaded
from graphmem.recall.rank import Ranked
from graphmem.text.echoes import Statement
from graphmem.text.sentences import cut, restatements

_FIELDS = [field.name for field in fields(Memory)]


def _reworded(turn: Memory, content: str) -> Memory:
    shown = evolve(turn, content=content, sources=[], evolution_chain=[])
    shown.sources.append(shown)
    shown.evolution_chain.append(shown)
    return shown


@define
class HitList:
    """`at` is the time asked about: `as_of` if `time_travel`, else now."""

    at: datetime
    time_travel: bool
    hits: list[Hit] = Factory(list)
    _shown: set[str] = Factory(set)
    _shown_sources: set[str] = Factory(set)

    def offer(self, ranked: Ranked, loaded: Loaded) -> None:
        memory = loaded.memories.get(ranked.memory_id)
        if memory is None or memory.status == "archived":
            return
        facts = [memory]
        if memory.layer == Layer.RAW:
            facts = self._offer_turn(memory, ranked, loaded)
        for fact in facts:
            version = self._valid_version(fact, loaded)
            if version:
                bridged = ["supersedes"] if version is not fact else []
                for first in self._outranking(version, loaded):
                    self._add_fact(first, ranked, ["linked"], loaded)
                self._add_fact(version, ranked, bridged, loaded)

    def _offer_turn(self, turn: Memory, ranked: Ranked, loaded: Loaded) -> list[Memory]:
        """Show the turn without what is stale in it. If nothing is left, its facts stand in."""
        citations = loaded.citations[turn.memory_id]
        if turn.memory_id in self._shown_sources or any(key in self._shown for key, _ in citations):
            return []
        cited = [(loaded.memories[key], span) for key, span in citations if key in loaded.memories]
        stale = [(fact, span) for fact, span in cited if not self._holds(fact)]
        for fact, span in cited:
            speaks_for_it = fact.kind != "procedure" and not cut(turn.content, [span])
            if speaks_for_it and self._holds(fact) and fact.memory_id in loaded.allowed:
                return [fact]
        live = {
            tuple(span)
            for key, span in citations
            if all(key != fact.memory_id for fact, _ in stale)
        }
        # A piece that was merged is retired, yet the merged version vouches for the same words.
        spans = [span for _, span in stale if tuple(span) not in live]
        if turn.role != "user":
            spans = restatements(turn.content, map(Statement.of, self._retired_claims(loaded)))
        content = cut(turn.content, spans) if spans else turn.content
        if not content:
            return [fact for fact, _ in stale]
        if turn.memory_id in loaded.allowed:
            self._add(_reworded(turn, content) if spans else turn, ranked, [])
        return []

    def _retired_claims(self, loaded: Loaded) -> Iterator[str]:
        for fact in loaded.memories.values():
            retired = fact.layer in (Layer.FACT, Layer.PROFILE) and not fact.is_latest
            head = fact.evolution_chain[0]
            if (
                retired
                and not self._holds(fact)
                and (head is fact or fact.content not in head.content)
            ):
                yield fact.content.removeprefix(f"{fact.speaker}: ")

    def _holds(self, fact: Memory) -> bool:
        if fact.status == "archived" or (fact.status == "superseded" and not self.time_travel):
            return False
        return fact.valid_until is None or fact.valid_until > self.at

    def _valid_version(self, fact: Memory, loaded: Loaded) -> Memory | None:
        """The fact, or whichever of its successors held at the time."""
        if not self.time_travel:
            return fact.evolution_chain[0]
        while not self._holds(fact) and fact.memory_id in loaded.successor:
            successor = loaded.memories.get(loaded.successor[fact.memory_id])
            if successor is None:  # a long chain is loaded in part, but always with what held
                return next((v for v in fact.evolution_chain[::-1] if self._holds(v)), None)
            fact = successor
        return fact

    def _outranking(self, fact: Memory, loaded: Loaded) -> list[Memory]:
        """A live exception comes before its baseline, and the newer side of a conflict first."""
        exceptions = [loaded.memories[key] for key in loaded.exceptions.get(fact.memory_id, [])]
        newer = [
            r for r in fact.conflicts if loaded.order[r.memory_id] > loaded.order[fact.memory_id]
        ]
        return [e for e in exceptions if e.valid_from <= self.at and self._holds(e)] + newer

    def _add_fact(self, fact: Memory, ranked: Ranked, signals: list[str], loaded: Loaded) -> None:
        sources = {source.memory_id for source in fact.sources if fact.layer != Layer.DERIVED}
        # A write may land between two statements: never show two versions of one chain as current.
        versions = {version.memory_id for version in fact.evolution_chain if not self.time_travel}
        if fact.memory_id in loaded.allowed and not self._shown & (
            {fact.memory_id} | sources | versions
        ):
            self._shown_sources |= sources
            self._add(fact, ranked, signals)

    def _add(self, memory: Memory, ranked: Ranked, signals: list[str]) -> None:
        self._shown.add(memory.memory_id)
        self._shown_sources.add(memory.memory_id)
        values: dict[str, Any] = {name: getattr(memory, name) for name in _FIELDS}
        self.hits.append(Hit(**values, score=ranked.score, signals=ranked.signals + signals))
