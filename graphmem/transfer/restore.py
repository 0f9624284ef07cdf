"""Imports an export. It fills scopes that do not exist, and never merges into one that does."""

import hashlib
from collections.abc import Callable, Iterator
from itertools import groupby, islice
from typing import IO, Any

from attrs import define, frozen
from tqdm import tqdm

from graphmem.errors import ConflictError, NotFoundError
from graphmem.inputs import Scope
from graphmem.store.database import Run
from graphmem.store.nodes import store_vectors
from graphmem.store.schema import require_embedder
from graphmem.transfer.archive import read_export
from graphmem.transfer.rebuild import rows_of, vectors_of
from graphmem.transfer.records import Content, Header, MemoryRecord, ScopeRecord, Verdict
from graphmem.transfer.reports import Imported
from graphmem.write.turns import open_scope
from graphmem.write.writer import Writer

RECORDS_A_TRANSACTION = 5000


@define
class _Survey:
    """One scope of the file, against the store.

    While a scope is restored, its version names the records and says how many are written. Any
    other writer changes the version or the arrivals, so it is plain whether one can go on.
    """

    opening: ScopeRecord
    digest: str = ""
    records: int = 0
    memories: int = 0
    missing: int = 0  # memories, verdicts and undoings that the store lacks
    written: int = 0

    def version(self, written: int) -> str:
        return f"import/{self.digest}/{written}"

    def written_in(self, state: Any) -> int | None:
        """None if the scope holds anything but the first of these records."""
        if state["version"] is None:
            return 0
        ours = state["version"].startswith(f"import/{self.digest}/")
        untouched = ours and state["arrivals"] == self.opening.arrivals
        return int(state["version"].rpartition("/")[2]) if untouched else None


@frozen
class Restorer:
    writer: Writer
    name: str
    file: IO[bytes]
    wanted: Callable[[Scope], bool]

    def run(self) -> Imported:
        header, space = next(read_export(self.name, self.file)), self.writer.space
        assert isinstance(header, Header)
        surveys = {first.scope: self._survey(first, records) for first, records in self._scopes()}
        for survey in surveys.values():
            self._find_start(survey)
        added = pending = 0
        if left := sum(survey.records - survey.written for survey in surveys.values()):
            size = space.embed(["How long is a vector?"]).shape[1]
            dimensions = size if header.embedder == space.name else None
            with tqdm(desc="Importing", total=left, unit=" records", delay=1) as bar:
                for opening, records in self._scopes():
                    for record in self._restore(surveys[opening.scope], records, dimensions):
                        bar.update()
                        if isinstance(record, MemoryRecord):
                            added, pending = added + 1, pending + record.pending
        memories = sum(survey.memories for survey in surveys.values())
        return Imported("graphmem", len(surveys), added, memories - added, pending)

    def _scopes(self) -> Iterator[tuple[ScopeRecord, Iterator[Content]]]:
        """Reads the whole file, including the scopes that are not wanted."""
        opening, held, chosen = None, 0, 0

        def opened_by(record: object) -> ScopeRecord | None:
            nonlocal opening
            opening = record if isinstance(record, ScopeRecord) else opening
            return opening

        for first, records in groupby(read_export(self.name, self.file), opened_by):
            held += first is not None
            if first and self.wanted(first.scope):
                chosen += 1
                yield first, (record for record in records if isinstance(record, Content))
        if held and not chosen:
            raise NotFoundError(
                f"no scope in {self.name} has those ids. An export keeps its own app_id, user_id "
                "and agent_id: leave them out to import all of it"
            )

    def _survey(self, opening: ScopeRecord, records: Iterator[Content]) -> _Survey:
        survey, digest = _Survey(opening), hashlib.sha256()
        for some in _runs(records):
            digest.update("".join(map(repr, some)).encode())
            undone = {r.memory_id: False for r in some if isinstance(r, MemoryRecord)}
            survey.records += len(some)
            survey.memories += len(undone)
            undone |= {r.verdict_id: r.undone for r in some if isinstance(r, Verdict)}
            survey.missing += len(undone)
            for row in self.writer.committer.database.read("transfer/stored", ids=list(undone)):
                if row["scope"] != opening.scope.key:
                    raise ConflictError(
                        f"the id {row['id']} in {self.name} is in use in another scope of this "
                        "store. Nothing was imported"
                    )
                survey.missing -= row["undone"] >= undone[row["id"]]
        survey.digest = digest.hexdigest()[:24]
        return survey

    def _find_start(self, survey: _Survey) -> None:
        scope = survey.opening.scope
        [state] = self.writer.committer.database.write("transfer/hold", scope=scope.key)
        written = survey.written_in(state)
        if written is None and survey.missing:
            raise ConflictError(
                f"{scope} exists in this store, and lacks {survey.missing} of the memories and "
                f"verdicts in {self.name}. Merging could fork a chain or bring back what was "
                "erased, so nothing was imported. Import into another store, choose other scopes "
                "by id, or erase this one first with delete_bulk"
            )
        survey.written = survey.records if written is None else written

    def _restore(
        self, survey: _Survey, records: Iterator[Content], dimensions: int | None
    ) -> Iterator[Content]:
        """Yields the records as they are committed."""
        for some in _runs(islice(records, survey.written, None)):
            if self._commit(survey, some, dimensions):
                yield from some
            survey.written += len(some)

    def _commit(self, survey: _Survey, records: list[Content], dimensions: int | None) -> bool:
        scope, committer = survey.opening.scope, self.writer.committer
        rows = rows_of(records, survey.opening, committer.zone)
        vectors = vectors_of(records, self.writer.space, dimensions)
        after = survey.written + len(records)

        def write(run: Run) -> bool:
            open_scope(run, scope)
            [state] = run("transfer/hold", scope=scope.key)
            require_embedder(state["store"], committer.embedder)
            is_new = not (state["arrivals"] or state["memories"])
            written = 0 if is_new else survey.written_in(state)
            if written is not None and written >= after:  # another run of this import is ahead
                return False
            if written != survey.written:
                raise ConflictError(
                    f"{scope} was written to while {self.name} was being imported into it. Stop "
                    "its writers, erase it with delete_bulk, and import again"
                )
            run("transfer/restore", version=survey.version(after), **rows)
            store_vectors(run, vectors)
            return True

        return committer.database.writing(write)


def _runs(records: Iterator[Content]) -> Iterator[list[Content]]:
    return iter(lambda: list(islice(records, RECORDS_A_TRANSACTION)), [])
