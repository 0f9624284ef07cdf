"""The client. The async client, the CLI and every server derive from its operations."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Self

import neo4j

from graphmem.client.adding import Adding
from graphmem.client.digesting import Digesting
from graphmem.client.editing import Editing
from graphmem.client.engine import Engine
from graphmem.client.exploring import Exploring
from graphmem.client.inspecting import Inspecting
from graphmem.client.transferring import Transferring
from graphmem.errors import SettingsError
from graphmem.ports import Extractor, Judge
from graphmem.providers.choose import choose_providers
from graphmem.settings import Settings


class SyncMemoryClient(Adding, Editing, Digesting, Transferring, Inspecting, Exploring):
    """Long-term memory over Neo4j. Safe to share between threads.

    With `uri` or `driver` it uses your server; otherwise it runs one in `storage_dir`. Further
    keyword arguments are settings: see docs/settings.md.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        storage_dir: str | Path | None = None,
        uri: str | None = None,
        auth: tuple[str, str] | None = None,
        driver: neo4j.Driver | None = None,
        embed: Any = None,
        extractor: Extractor | None = None,
        judge: Judge | None = None,
        llm: Any = None,
        jev: Any = None,
        **options: Any,
    ) -> None:
        if driver and (uri or storage_dir):
            raise SettingsError("give one of driver, uri and storage_dir")
        if auth is not None:
            if not (isinstance(auth, tuple | list) and len(auth) == 2):
                raise SettingsError(
                    "auth must be (user, password); for any other kind, pass driver="
                )
            options["username"], options["password"] = auth
        given = {"storage_dir": storage_dir, "uri": uri, **options}
        self.settings = Settings.load(base=settings, **given)
        providers = choose_providers(
            self.settings, embed=embed, extractor=extractor, judge=judge, llm=llm, jev=jev
        )
        self.engine = Engine(self.settings, providers, driver)
        self._start_digesting()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Finish background writes, and let go of the server."""
        self.engine.writer.close()
        self._stop_digesting()
        self.engine.database.close()
        self.engine.providers.close()
