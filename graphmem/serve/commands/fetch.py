"""`graphmem fetch`."""

import argparse

from graphmem.providers.choose import choose_providers
from graphmem.providers.local.reranker import Reranker
from graphmem.serve.flags import settings_from
from graphmem.store.local.browser import fetch_browser
from graphmem.store.local.jars import fetch_jars


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no flags of its own."""


def run(flags: argparse.Namespace) -> dict[str, str]:
    settings = settings_from(flags)
    if not settings.uri:
        fetch_jars(settings.cache_dir, settings.maven_mirror)
        fetch_browser(settings)
    chosen = choose_providers(settings)
    for provider in (chosen.embedder, chosen.extractor, chosen.judge, Reranker(settings.cache_dir)):
        if hasattr(provider, "fetch"):
            provider.fetch()
    return {"ready": str(settings.cache_dir)}
