"""Reads that need no query: pages of memories, and the standing profile."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, tzinfo
from typing import Any, TypeVar

from attrs import frozen

from graphmem.errors import InvalidInputError
from graphmem.inputs import Selection
from graphmem.model import Memory
from graphmem.recall.load import load
from graphmem.results import Page, context_line, room_for_lines
from graphmem.store.database import Database, Run
from graphmem.store.nodes import sortable
from graphmem.text.tokens import estimate_tokens

T = TypeVar("T")
PAGE = 500
_LINE_OVERHEAD_TOKENS = 7
_CURSOR = re.compile(r"\d{8}T\d{12}\.[\w.~]+")
_VITAL = re.compile(
    r"allerg|anaphyla|intoleran|c(?:o)?eliac|diabet|asthma|epilep|pregnan|medicat|\bdose|\d ?mg\b"
    r"|vegan|vegetarian|halal|kosher|can(?:no|')t eat|my name|call me"
    r"|过敏|不耐|糖尿病|哮喘|怀孕|药|毫克|吃素|素食|清真|不能吃|忌口|我叫"
)


def _urgency(content: str, temporary: bool, times_said: int) -> tuple[bool, bool, int]:
    return not _VITAL.search(content.lower()), not temporary, -min(times_said, 3)


@frozen
class Browser:
    database: Database
    zone: tzinfo
    user_id: str
    app_ids: list[str]
    selection: Selection

    def page(self, layers: list[str], history: bool, limit: int | None, cursor: str | None) -> Page:
        if cursor is not None and not (isinstance(cursor, str) and _CURSOR.fullmatch(cursor)):
            raise InvalidInputError("cursor must be the next_cursor of an earlier page")
        count, now = limit or PAGE, datetime.now(UTC)

        def read(run: Run) -> Page:
            rows = self._ids(run, layers, history, count + 1, cursor)
            memories = load(run, [row["memory_id"] for row in rows[:count]], now, self.zone)
            more = None if limit else lambda after: self.page(layers, history, None, after)
            return Page(memories, rows[count - 1]["sort_key"] if len(rows) > count else None, more)

        return self.between_writes(read)

    def batches_of_ids(self, layers: list[str]) -> Iterator[list[str]]:
        cursor = None
        while rows := self._ids(self.database.read, layers, True, PAGE, cursor):
            yield [row["memory_id"] for row in rows]
            cursor = rows[-1]["sort_key"]

    def _ids(
        self, run: Run, layers: list[str], history: bool, count: int, cursor: str | None
    ) -> list[Any]:
        since, until = self.selection.since, self.selection.until
        page = {
            "layers": layers,
            "history": history,
            "count": count,
            "at": datetime.now(UTC),
            "after": sortable(since) if since else "",
            "before": min(cursor or "~", sortable(until) if until else "~"),
        }
        return run("read/page", only=self.selection.only(), page=page)

    def profile(self, max_tokens: int) -> Page:
        """What fits: first what is dangerous to forget, then the temporary, repeated and recent."""
        now, budget = datetime.now(UTC), room_for_lines(max_tokens)

        def read(run: Run) -> list[Memory]:
            [row] = run("read/standing", **self._user, only=self.selection.only(), at=now)
            ids, room = [], budget
            for memory_id, content, *_ in sorted(row["facts"], key=lambda f: _urgency(*f[1:])):
                size = estimate_tokens(content) + _LINE_OVERHEAD_TOKENS
                if size <= room:
                    ids.append(memory_id)
                    room -= size
            return load(run, ids, now, self.zone)

        memories = self.between_writes(read)
        while memories and sum(estimate_tokens(context_line(m)) + 1 for m in memories) > budget:
            memories.pop()
        return Page(memories, max_tokens=max_tokens)

    @property
    def _user(self) -> dict[str, Any]:
        return {"user_id": self.user_id, "app_ids": self.app_ids}

    def between_writes(self, read: Callable[[Run], T]) -> T:
        """Neo4j shows a reader each commit as it lands, so one could see two heads, or none.

        Each step is a transaction of its own, whose bookmark makes the next wait for any commit
        that had begun to land.
        """
        before = self.database.read("read/scope_versions", **self._user)
        result = self.database.reading(read)
        if self.database.read("read/scope_versions", **self._user) == before:
            return result
        return self.database.holding("write/hold_scopes", read, **self._user)
