"""Picks the embedder, extractor and judge: injected, else remote if chosen, else local."""

from typing import Any

from attrs import frozen

from graphmem.errors import SettingsError
from graphmem.ports import Embedder, Extractor, Judge, Merger
from graphmem.providers.local.embedder import LocalEmbedder
from graphmem.providers.local.extractor import LocalExtractor
from graphmem.providers.local.judge import LocalJudge
from graphmem.providers.local.transformer import TransformerEmbedder
from graphmem.providers.remote.chat import Chat
from graphmem.providers.remote.embedder import DEFAULT_MODEL, RemoteEmbedder
from graphmem.providers.remote.endpoint import Endpoint
from graphmem.providers.remote.extractor import ChatExtractor
from graphmem.providers.remote.jev import JEV_URL, JevJudge
from graphmem.providers.remote.judge import ChatJudge
from graphmem.providers.remote.line import Line
from graphmem.providers.remote.merger import ChatMerger
from graphmem.providers.remote.openai_api import OPENAI_URL
from graphmem.settings import DEFAULT_EMBEDDER, Settings


@frozen
class Providers:
    embedder: Embedder
    extractor: Extractor
    judge: Judge
    merger: Merger | None = None
    lines: tuple[Line, ...] = ()
    chat: Chat | None = None

    def close(self) -> None:
        """Close the connections that we opened. Injected clients stay open."""
        for line in self.lines:
            line.close()


def choose_providers(
    settings: Settings,
    *,
    embed: Any = None,
    extractor: Extractor | None = None,
    judge: Judge | None = None,
    llm: Any = None,
    jev: Any = None,
) -> Providers:
    embedder, chat, by_jev = _embedder(settings, embed), _chat(settings, llm), _jev(settings, jev)
    if extractor is None:
        extractor = ChatExtractor(chat) if chat else LocalExtractor(settings.cache_dir)
    if judge is None:
        judge = by_jev or (ChatJudge(chat) if chat else LocalJudge(settings.cache_dir))
    for argument, provider, method in (
        ("embed", embedder, "embed"),
        ("extractor", extractor, "extract"),
        ("judge", judge, "judge"),
    ):
        if not (isinstance(getattr(provider, "name", None), str) and hasattr(provider, method)):
            raise SettingsError(f"{argument}= needs a `name` and a method `{method}`")
    remote = [
        p for p in (embedder, chat, by_jev) if isinstance(p, RemoteEmbedder | Chat | JevJudge)
    ]
    merger = ChatMerger(chat) if chat else None
    return Providers(embedder, extractor, judge, merger, tuple(part.line for part in remote), chat)


def _embedder(settings: Settings, given: Any) -> Any:
    if given is None:
        given = _endpoint(settings, "embed_base_url", "embed_api_key", OPENAI_URL)
    if given is None:
        if settings.embed_dim:
            raise SettingsError("embed_dim is for a remote embedder: set its URL or key too")
        model = settings.embed_model or DEFAULT_EMBEDDER
        return LocalEmbedder(model, settings.cache_dir, settings.embed_device)
    if hasattr(given, "embed"):
        return given
    if hasattr(given, "encode") and hasattr(given, "model_card_data"):
        return TransformerEmbedder(given)
    if isinstance(given, Endpoint) or hasattr(getattr(given, "embeddings", None), "create"):
        model = settings.embed_model or DEFAULT_MODEL
        return RemoteEmbedder(given, model, settings.embed_dim, settings.embed_timeout)
    raise SettingsError(
        "embed= takes an openai client, a SentenceTransformer, or an object with a `name` and a "
        "method `embed`; to name a model, set embed_model"
    )


def _chat(settings: Settings, given: Any) -> Chat | None:
    if given is None:
        given = _endpoint(settings, "llm_base_url", "llm_api_key", OPENAI_URL)
    elif not hasattr(getattr(given, "chat", None), "completions"):
        raise SettingsError("llm= takes an openai client; to name a model, set llm_model")
    if given is None:
        return None
    return Chat(given, settings.llm_model, settings.llm_timeout, json_mode=settings.llm_json_mode)


def _jev(settings: Settings, given: Any) -> JevJudge | None:
    if given is None:
        given = _endpoint(settings, "jev_endpoint", "jev_api_key", JEV_URL)
    elif not (hasattr(given, "evaluate") or hasattr(given, "system_one")):
        raise SettingsError(
            "jev= takes a typesafe-sdk client, or an object with `evaluate(state, questions)`"
        )
    return None if given is None else JevJudge(given, settings)


def _endpoint(settings: Settings, url_setting: str, key_setting: str, home: str) -> Endpoint | None:
    """A URL or a key in our own settings chooses a remote provider. Nothing else does."""
    url, key = getattr(settings, url_setting), getattr(settings, key_setting)
    if not (url or (key and key.strip())):
        return None
    return Endpoint.checked(url or home, url_setting, key, key_setting)
