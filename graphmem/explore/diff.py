"""What differs between what was true at two times."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime

from attrs import frozen

from graphmem.model import Displayed, Memory
from graphmem.recall.browse import Browser
from graphmem.recall.load import load
from graphmem.store.database import Run


@frozen
class Change:
    """`before` is a list because one version can supersede several."""

    before: list[Memory]
    after: Memory


@frozen
class Diff(Displayed):
    """`omitted` counts the entries that `limit` left out."""

    since: datetime
    until: datetime
    changed: list[Change]
    ended: list[Memory]
    added: list[Memory]
    omitted: int = 0

    def lines(self) -> Iterator[str]:
        yield f"{self.since:%Y-%m-%d} to {self.until:%Y-%m-%d}"
        for change in self.changed:
            yield from (f"~ {old.content}  ->  {change.after.content}" for old in change.before)
        yield from (f"- {memory.content}" for memory in self.ended)
        yield from (f"+ {memory.content}" for memory in self.added)
        if self.omitted:
            yield f"and {self.omitted:,} more"
        elif not (self.changed or self.ended or self.added):
            yield "Nothing changed."


def diff(browser: Browser, layers: list[str], since: datetime, until: datetime, limit: int) -> Diff:
    def read(run: Run) -> Diff:
        only = browser.selection.only()
        rows = run("explore/diff", only=only, layers=layers, since=since, until=until)
        replaced = defaultdict(list)
        for row in rows:
            if row["heir"]:
                replaced[row["heir"]].append(row["memory_id"])
        ended = [row["memory_id"] for row in rows if row["before"] and not row["heir"]]
        begun = [row["memory_id"] for row in rows if not row["before"]]
        entries = [("changed", key) for key in replaced] + [("ended", key) for key in ended]
        entries += [("added", key) for key in begun if key not in replaced]
        kept = entries[:limit]
        ids = [one for _, key in kept for one in (key, *replaced.get(key, []))]
        found = {m.memory_id: m for m in load(run, ids, datetime.now(UTC), browser.zone)}

        def having(name: str) -> list[Memory]:
            return [found[key] for group, key in kept if group == name and key in found]

        changed = [
            Change([found[key] for key in replaced[new.memory_id] if key in found], new)
            for new in having("changed")
        ]
        start, end = (time.astimezone(browser.zone) for time in (since, until))
        return Diff(start, end, changed, having("ended"), having("added"), len(entries) - len(kept))

    return browser.between_writes(read)
