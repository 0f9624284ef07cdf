"""The connection to Neo4j: runs named statements, and turns the driver's errors into ours."""

import threading
from collections.abc import Callable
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
from graphmem.store.statements import statement

T = TypeVar("T")
Rows = list[neo4j.Record]
_LOST = (
    exceptions.ServiceUnavailable,
    exceptions.SessionExpired,
    exceptions.ConnectionAcquisitionTimeoutError,
    exceptions.DatabaseUnavailable,
)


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
        return self.reading(lambda run: run(name, **parameters))

    def write(self, name: str, /, **parameters: Any) -> Rows:
        return self.writing(lambda run: run(name, **parameters))

    def reading(self, work: Callable[[Run], T]) -> T:
        return self.in_session(lambda session: session.execute_read(_by_name, work))

    def writing(self, work: Callable[[Run], T]) -> T:
        """One transaction. `work` may run more than once, so it must call no model."""
        return self.in_session(lambda session: session.execute_write(_by_name, work))

    def in_session(self, work: Callable[[neo4j.Session], T]) -> T:
        if self._closed:
            raise StoreUnavailableError("this client is closed")
        try:
            try:
                return self._attempt(work)
            except _LOST:
                if not self.local:
                    raise
                self._revive(self.local)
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
            max_transaction_retry_time=2 if self.local else 4,
            initial_retry_delay=0.1,
        ) as session:
            return work(session)

    def _revive(self, local: LocalServer) -> None:
        with self._reviving:
            uri = local.start().uri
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


def _by_name(transaction: neo4j.ManagedTransaction, work: Callable[[Run], T]) -> T:
    return work(lambda name, /, **parameters: list(transaction.run(statement(name), parameters)))
