"""Takes messages in: stores them first, and judges them now or in the background."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Literal

from attrs import evolve

from graphmem import limits
from graphmem.errors import ProviderError
from graphmem.inputs import Scope
from graphmem.model import WriteResult
from graphmem.ports import Vectors
from graphmem.providers.choose import Providers
from graphmem.recall.load import load_now
from graphmem.store.nodes import embed_turns
from graphmem.store.vectors import VectorSpace
from graphmem.text.wording import attributed
from graphmem.write.commit import Committer
from graphmem.write.distiller import TURNS_A_PLAN, Distiller
from graphmem.write.turns import Batch, store_turns

logger = logging.getLogger("graphmem")
Judging = Literal["now", "background", "later"]


class Writer:
    def __init__(
        self, committer: Committer, space: VectorSpace, providers: Providers, coding: bool
    ) -> None:
        self._coding = coding
        self.committer = committer
        self.space = space
        self._providers = providers
        # One worker, so that background writes are judged in the order that they came.
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="graphmem-write")
        self._room = threading.Semaphore(limits.BACKGROUND_WRITES)
        self._lock = threading.Lock()
        self.after_judging: Callable[[Scope], None] = lambda scope: None
        self._running: set[Future[None]] = set()
        self._left_over = WriteResult()

    def add(self, batch: Batch, judging: Judging) -> WriteResult:
        if not batch.messages:
            return WriteResult()
        said, error = [(m.content, m.speaker) for m in batch.messages.values()], None
        try:
            vectors = embed_turns(self.space, said)
        except ProviderError as failure:
            vectors, error = [], str(failure)
        nodes = batch.nodes(self.committer.zone)
        pending = self.committer.database.writing(
            lambda run: store_turns(run, batch, nodes, vectors, self.space.name)
        )
        result = WriteResult(pending=pending, error=error)
        if pending and not error and judging == "now":
            known = {
                attributed(*turn): v[0]
                for turn, v in zip(said, vectors, strict=False)
                if len(v) == 1
            }
            result = self.judge(batch.scope, pending, known)
        elif pending and not error and judging == "background":
            self._room.acquire()
            with self._lock:
                future = self._worker.submit(self._judge_unattended, batch.scope, pending)
                self._running.add(future)
            future.add_done_callback(self._forget)
        return evolve(result, source_ids=list(batch.messages))

    def judge(
        self, scope: Scope, turn_ids: Sequence[str], known: dict[str, Vectors] | None = None
    ) -> WriteResult:
        """If a model fails, the turns from there on stay pending, and the result says why."""
        result, created = WriteResult(), []
        for start in range(0, len(turn_ids), TURNS_A_PLAN):
            distiller = Distiller(self.committer, self.space, self._providers, scope, self._coding)
            distiller.vectors |= known or {}
            try:
                plan = distiller.distill(turn_ids[start : start + TURNS_A_PLAN])
            except ProviderError as failure:
                logger.warning(
                    "%d turns are stored but not judged: %s", len(turn_ids) - start, failure
                )
                result = evolve(result, pending=list(turn_ids[start:]), error=str(failure))
                break
            result.decisions.extend(plan.decisions)
            self.after_judging(scope)
            created += [decision.memory_id for decision in plan.decisions if decision.memory_id]
        result.memories.extend(load_now(self.committer.database, created, self.committer.zone))
        return result

    def _judge_unattended(self, scope: Scope, turn_ids: list[str]) -> None:
        try:
            result = self.judge(scope, turn_ids)
        except Exception as failure:
            logger.exception("%d turns are stored but not judged", len(turn_ids))
            result = WriteResult(pending=turn_ids, error=str(failure))
        if result.pending:
            with self._lock:
                pending = [*self._left_over.pending, *result.pending][-limits.PAGE_MEMORIES :]
                self._left_over = WriteResult(pending=pending, error=result.error)

    def _forget(self, future: Future[None]) -> None:
        with self._lock:
            self._running.discard(future)
        self._room.release()

    def flush(self) -> WriteResult:
        with self._lock:
            running = list(self._running)
        wait(running)
        with self._lock:
            left_over, self._left_over = self._left_over, WriteResult()
        return left_over

    def close(self) -> None:
        self._worker.shutdown()
