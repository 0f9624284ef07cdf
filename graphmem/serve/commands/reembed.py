"""`graphmem reembed`."""

import argparse
from contextlib import closing

from graphmem.providers.choose import choose_providers
from graphmem.serve.flags import settings_from
from graphmem.store.database import Database
from graphmem.store.reembed import reembed


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no flags of its own."""


def run(flags: argparse.Namespace) -> dict[str, object]:
    settings = settings_from(flags)
    embedder = choose_providers(settings).embedder
    with closing(Database(settings)) as database:
        return {"embedder": embedder.name, "embedded": reembed(database, embedder)}
