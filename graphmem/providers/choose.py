"""Picks the embedder, extractor and judge: injected, else remote if chosen, else local."""

from typing import Any

from attrs import frozen

from graphmem.errors import SettingsError
from graphmem.ports import Embedder, Extractor, Judge, Merger
from graphmem.providers.local.embedder import LocalEmbedder
from graphmem.providers.local.extractor import LocalExtractor
from graphmem.providers.local.judge import LocalJudge
from graphmem.settings import DEFAULT_EMBEDDER, Settings


@frozen
class Providers:
    embedder: Embedder
    extractor: Extractor
    judge: Judge
    merger: Merger | None = None


def choose_providers(
    settings: Settings,
    *,
    embed: Any = None,
    extractor: Extractor | None = None,
    judge: Judge | None = None,
    llm: Any = None,
    jev: Any = None,
) -> Providers:
    cache = settings.cache_dir
    chosen = Providers(
        embed
        or LocalEmbedder(settings.embed_model or DEFAULT_EMBEDDER, cache, settings.embed_device),
        extractor or LocalExtractor(cache),
        judge or LocalJudge(cache),
    )
    for argument, provider, method in (
        ("embed", chosen.embedder, "embed"),
        ("extractor", chosen.extractor, "extract"),
        ("judge", chosen.judge, "judge"),
    ):
        if not (isinstance(getattr(provider, "name", None), str) and hasattr(provider, method)):
            raise SettingsError(f"{argument}= needs a `name` and a method `{method}`")
    return chosen
