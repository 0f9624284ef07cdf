"""Calls to one remote model: four at a time, each with a deadline, split when too large."""

import asyncio
import inspect
import os
import re
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

from graphmem.errors import ProviderError

T = TypeVar("T")
R = TypeVar("R")
Send = Callable[..., Any]
Close = Callable[[], Coroutine[Any, Any, None]]

IN_FLIGHT = 4
MAX_DETAIL_CHARS = 300
_TOO_LARGE = re.compile(
    r"max_tokens_exceeded|context.(?:length|size|window)|too (?:long|large|many tokens)"
    r"|maximum.{0,30}(?:tokens|length)|max_tokens_per_request|batch size",
    re.IGNORECASE,
)
_loops: dict[int, asyncio.AbstractEventLoop] = {}
_loops_lock = threading.Lock()


class TooLargeError(ProviderError):
    """The request or its answer did not fit. A smaller one may."""


class BadRequestError(ProviderError):
    """The server understood the request, and will not take it as it is."""


class Line:
    """`connect` runs on first use. It gives the function to call, and one to close, if it is ours.

    The SDKs retry. Their timeouts apply to each read, which a trickling server never trips, so
    requests run on an event loop, where a deadline can cancel them.
    """

    def __init__(
        self,
        name: str,
        connect: Callable[[], tuple[Send, Close | None]],
        timeout: float,
        key: str | None = None,
    ) -> None:
        self.name = name
        self._connect, self._timeout, self._key = connect, timeout, key
        self._connection: tuple[Send, Close | None] | None = None
        self._lock = threading.Lock()
        self._slots = asyncio.Semaphore(IN_FLIGHT)

    def map(
        self,
        work: Callable[[Sequence[T]], Awaitable[list[R]]],
        batches: Sequence[Sequence[T]],
        split: Callable[[Sequence[T]], Sequence[Sequence[T]]] | None = None,
    ) -> list[R]:
        """The results of `work` on each batch, in order. The first failure cancels the rest."""

        async def attempt(batch: Sequence[T]) -> list[R]:
            try:
                return await work(batch)
            except TooLargeError:
                if not (parts := (split or halves)(batch)):
                    raise
            return await _together(map(attempt, parts))

        if not batches:
            return []
        self._send()  # here, so that importing an SDK holds up no other request
        running = asyncio.run_coroutine_threadsafe(_together(map(attempt, batches)), _loop())
        try:
            return running.result()
        finally:
            running.cancel()

    async def call(self, *arguments: Any, **options: Any) -> Any:
        async with self._slots:
            try:
                async with asyncio.timeout(self._timeout):
                    return await _outcome(self._send(), *arguments, **options)
            except Exception as error:
                failure = self._failure(error)
        raise failure  # outside the handler: the original holds the request, and so the key

    def close(self) -> None:
        with self._lock:
            connection, self._connection = self._connection, None
        if connection and connection[1]:
            asyncio.run_coroutine_threadsafe(connection[1](), _loop()).result()

    def _send(self) -> Send:
        with self._lock:
            self._connection = self._connection or self._connect()
            return self._connection[0]

    def _failure(self, error: Exception) -> ProviderError:
        if isinstance(error, TimeoutError) or type(error).__name__.endswith("APITimeoutError"):
            return ProviderError(
                f"{self.name} gave no answer within {self._timeout:g} s, retries included"
            )
        status = getattr(error, "status_code", None) or getattr(error, "status", None)
        if status in (401, 403):  # these replies tend to quote part of the key
            return ProviderError(f"{self.name} refused the request ({status}): check the API key")
        detail = f"{type(error).__name__}: {error}"
        if self._key:
            detail = detail.replace(self._key, "***")
        detail = re.sub(r"Bearer \S+", "Bearer ***", detail)[:MAX_DETAIL_CHARS]
        kind = BadRequestError if status in (400, 422) else ProviderError
        said = f"{error} {getattr(error, 'body', '')}"
        if status == 413 or (status in (400, 422, 500, None) and _TOO_LARGE.search(said)):
            kind = TooLargeError
        return kind(f"{self.name} failed: {detail}")


def batched(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def halves(items: Sequence[T]) -> list[Sequence[T]]:
    """Nothing, if there is only one item."""
    return batched(items, (len(items) + 1) // 2) if len(items) > 1 else []


async def _together(jobs: Iterable[Coroutine[Any, Any, list[R]]]) -> list[R]:
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        return [result for results in await asyncio.gather(*tasks) for result in results]
    finally:
        for task in tasks:
            task.cancel()


async def _outcome(send: Send, /, *arguments: Any, **options: Any) -> Any:
    if inspect.iscoroutinefunction(inspect.unwrap(send)):
        return await send(*arguments, **options)
    done: Future[Any] = Future()

    def run() -> None:
        if done.set_running_or_notify_cancel():
            try:
                done.set_result(send(*arguments, **options))
            except Exception as error:
                done.set_exception(error)

    # Not a pool: a call that hangs must hold up neither later calls nor the program's exit.
    threading.Thread(target=run, name="graphmem-call", daemon=True).start()
    result = await asyncio.wrap_future(done)
    return await result if inspect.isawaitable(result) else result


def _loop() -> asyncio.AbstractEventLoop:
    """One a process, since an async client stays tied to the loop that first used it."""
    with _loops_lock:
        if os.getpid() not in _loops:
            loop = _loops[os.getpid()] = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name="graphmem-remote", daemon=True).start()
        return _loops[os.getpid()]
