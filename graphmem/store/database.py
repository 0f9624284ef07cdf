"""The connection to Neo4j: runs named statements, and turns the driver's errors into ours."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol, TypeVar

import neo4j
from neo4j import exceptions

from graphmem.errors import (
    AuthenticationError,
    SettingsError,
    StoreError,
    StoreUnavailableError,
)
from graphmem.settings import Settings
from graphmem.store.local.server import LocalServer
from graphmem.store.parameters import unprinted
from graphmem.store.statements import statement

T = TypeVar("T")
Rows = list[neo4j.Record]
_LOST = (
    exceptions.ServiceUnavailable,
    exceptions.SessionExpired,
    exceptions.ConnectionAcquisitionTimeoutError,
    exceptions.DatabaseUnavailable,
)
# After a failed write to disk, Neo4j keeps its port open and refuses everything until restarted.
_PANICKED = (
    "TransactionLogError",
    "TransactionCommitFailed",
    "TransactionStartFailed",
    "DatabaseUnavailable",
)
_TIMED_OUT = ("TransactionTimedOutClientConfiguration", "LockClientStopped")
RETRY_SECONDS = 4.0
HOLD_SECONDS, LONGEST_HOLD_SECONDS = 30.0, 3600.0


class Run(Protocol):
    """Runs the statement in cypher/ that has this name."""

    def __call__(self, name: str, /, **parameters: Any) -> Rows: ...


class Database:
    def __init__(self, settings: Settings, driver: neo4j.Driver | None = None) -> None:
        self.uri = None if driver else settings.uri
        self.local = None if driver or settings.uri else LocalServer(settings)
        self._name = "neo4j" if self.local else settings.database
        self._owns_driver = driver is None
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        self._reviving = threading.Lock()
        self._closed = False
        if driver:
            self._driver = driver
        elif self.local:
            self._connect(self.local.start().uri, self.local.auth)
        else:
            auth = (settings.username, settings.password) if settings.password else None
            self._connect(str(settings.uri), auth)

    def _connect(self, uri: str, auth: tuple[str, str] | None) -> None:
        try:
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=auth,
                telemetry_disabled=True,
                connection_timeout=4,
                connection_acquisition_timeout=30 if self.local else 6,
                max_connection_pool_size=500,
            )
        except (exceptions.ConfigurationError, ValueError) as error:
            raise SettingsError(f"uri: {error}") from None
        self.uri = uri

    def read(self, name: str, /, **parameters: Any) -> Rows:
        def work(run: Run) -> Rows:
            return run(name, **parameters)

        if self.local and not self._closed:
            # One round trip rather than three. What goes wrong is left to the managed transaction.
            with suppress(exceptions.Neo4jError, exceptions.DriverError):
                return self._attempt(lambda session: _by_name(session, work))
        return self.reading(work)

    def write(self, name: str, /, **parameters: Any) -> Rows:
        return self.writing(lambda run: run(name, **parameters))

    def reading(self, work: Callable[[Run], T]) -> T:
        return self.in_session(lambda session: session.execute_read(_by_name, work))

    def writing(self, work: Callable[[Run], T], *, seconds: float | None = None) -> T:
        """One transaction. `work` may run again, even after it is committed if the answer is lost,
        so it must call no model and must recognise what it wrote.

        Neo4j ends it after `seconds`, or a client that went silent would keep its locks for good.
        One that was only slow, or kept waiting, runs again with more time.
        """
        seconds = seconds or HOLD_SECONDS
        timed = neo4j.unit_of_work(timeout=seconds)(_by_name)
        try:
            return self.in_session(lambda session: session.execute_write(timed, work))
        except StoreError as error:
            if seconds >= LONGEST_HOLD_SECONDS or not _has_code(error.__cause__, _TIMED_OUT):
                raise
        return self.writing(work, seconds=4 * seconds)

    def holding(self, hold: str, read: Callable[[Run], T], /, **parameters: Any) -> T:
        """Reads while the statement `hold` keeps writers out, so that no commit is seen in part."""

        def work(run: Run) -> T:
            run(hold, **parameters)
            return read(run)

        return self.writing(work)

    def in_session(self, work: Callable[[neo4j.Session], T]) -> T:
        if self._closed:
            raise StoreUnavailableError("this client is closed")
        try:
            uri = self.uri
            try:
                return self._attempt(work)
            except (*_LOST, exceptions.DatabaseError) as error:
                panicked = _has_code(error, _PANICKED)
                if self.local and (panicked or isinstance(error, _LOST)):
                    self._revive(self.local, broken=uri if panicked else None)
                elif not isinstance(error, exceptions.IncompleteCommit):
                    raise  # the driver has retried whatever else may pass
                return self._attempt(work)
        except exceptions.AuthError as error:
            raise AuthenticationError(
                f"Neo4j refused the user name or password: {error.message}"
            ) from error
        except _LOST as error:
            place = f" at {self.uri}" if self.uri else ""
            raise StoreUnavailableError(f"cannot reach Neo4j{place}: {error}") from error
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            raise StoreError(f"Neo4j failed: {getattr(error, 'message', None) or error}") from error

    def _attempt(self, work: Callable[[neo4j.Session], T]) -> T:
        with self._driver.session(
            database=self._name,
            bookmark_manager=self._bookmarks,
            fetch_size=-1,
            notifications_min_severity="OFF",
            max_transaction_retry_time=RETRY_SECONDS / 2 if self.local else RETRY_SECONDS,
            initial_retry_delay=0.1,
        ) as session:
            return work(session)

    def _revive(self, local: LocalServer, broken: str | None) -> None:
        with self._reviving:
            uri = (local.replace(broken) if broken else local.start()).uri
            if uri != self.uri:
                # Other threads may still be failing on the old driver, so it is closed later.
                retired = threading.Timer(60, self._driver.close)
                retired.daemon = True
                retired.start()
                self._connect(uri, local.auth)

    def close(self) -> None:
        if self._owns_driver and not self._closed:
            self._driver.close()
        if self.local:
            self.local.leave()
        self._closed = True


def _has_code(error: BaseException | None, endings: tuple[str, ...]) -> bool:
    return isinstance(error, exceptions.Neo4jError) and (error.code or "").endswith(endings)


def _by_name(runner: neo4j.ManagedTransaction | neo4j.Session, work: Callable[[Run], T]) -> T:
    return work(lambda name, /, **values: list(runner.run(statement(name), unprinted(values))))
