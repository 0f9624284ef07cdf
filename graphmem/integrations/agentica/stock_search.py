"""Lets agentica's own `search_memory` tool find our memories.

That tool never hands the workspace a query to answer. It asks for a list of files, reads each,
and asks for each text's score. So memories pose as files, and a score is that of our search.
"""

from pathlib import Path
from types import SimpleNamespace

from attrs import frozen

from graphmem.integrations.person import Person
from graphmem.model import Layer, Memory
from graphmem.results import context_block
from graphmem.text.wording import CONTEXT_TAG

NEWEST_MEMORIES = 1_000
_ENTRY_TOKENS = 300


@frozen
class MemoryFile:
    """As much of a `Path` as the tool uses. Nothing is on disk, so `erase` leaves no copy."""

    name: str
    text: str
    said_at: float

    @classmethod
    def of(cls, memory: Memory) -> "MemoryFile":
        text = context_block([memory], _ENTRY_TOKENS)
        return cls(memory.memory_id, text, memory.memory_at.timestamp())

    @staticmethod
    def holds(text: str) -> bool:
        return text.startswith(f"<{CONTEXT_TAG}>")

    @property
    def stem(self) -> str:
        return self.name

    def exists(self) -> bool:
        return True

    def read_text(self, encoding: str | None = None) -> str:
        return self.text

    def stat(self) -> SimpleNamespace:
        return SimpleNamespace(st_mtime=self.said_at)

    def relative_to(self, folder: Path) -> str:
        return self.name


class StockSearch:
    def __init__(self) -> None:
        self._scores: dict[tuple[str, str], dict[str, float]] = {}

    def files(self, person: Person) -> list[MemoryFile]:
        """Each tool call starts here. Facts come last, to replace a turn of the same words."""
        self._scores = {}
        files = [
            MemoryFile.of(memory)
            for layers in ([Layer.RAW], None)
            for memory in person.client.list(layers=layers, limit=NEWEST_MEMORIES, **person.reading)
        ]
        return list({file.text: file for file in files}.values())

    def score(self, person: Person, query: str, text: str) -> float:
        """A turn that holds a superseded claim scores 0: as a hit, its text has that cut out."""
        scores, key = self._scores, (person.user_id, query)
        if key not in scores:
            hits = person.recall(query, limit=50)
            scores[key] = {MemoryFile.of(hit).text.lower(): hit.score for hit in reversed(hits)}
        return scores[key].get(text, 0.0)
