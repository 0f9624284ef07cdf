import openai
import pytest

from graphmem import SettingsError
from graphmem.settings import DEFAULT_EMBEDDER
from tests.remote.conftest import turn
from tests.scripted import HashEmbedder, ScriptedExtractor, ScriptedJudge


def names(chosen):
    return chosen.embedder.name, chosen.extractor.name, chosen.judge.name


def test_foreign_variables_choose_nothing(choose, elsewhere, monkeypatch):
    for vendor in ("OPENAI", "TYPESAFE"):
        monkeypatch.setenv(f"{vendor}_API_KEY", "foreign")
        monkeypatch.setenv(f"{vendor}_BASE_URL", elsewhere.url)
    chosen = choose(llm_model="named-only", jev_model="named-only")
    assert names(chosen) == (DEFAULT_EMBEDDER, "local", "local")
    assert chosen.merger is None and not chosen.lines


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"llm_api_key": "k"}, (DEFAULT_EMBEDDER, "llm:gpt-4o-mini", "llm:gpt-4o-mini")),
        ({"jev_api_key": "k"}, (DEFAULT_EMBEDDER, "local", "jev:jev-1.13.0")),
        ({"embed_api_key": "k"}, ("remote:text-embedding-3-small", "local", "local")),
        (
            {"llm_api_key": "k", "jev_api_key": "k"},
            (DEFAULT_EMBEDDER, "llm:gpt-4o-mini", "jev:jev-1.13.0"),
        ),
    ],
)
def test_a_key_chooses_its_provider_and_no_other(choose, settings, expected):
    assert names(choose(**settings)) == expected


def test_our_own_variables_choose(choose, server, monkeypatch):
    monkeypatch.setenv("GRAPHMEM_LLM_BASE_URL", f"{server.url}/v1")
    claims = choose().extractor.extract([turn("I live in Oslo.")], [])
    assert [claim.text for claim in claims] == ["I live in Oslo."]


def test_what_is_injected_wins(choose, server):
    urls = dict.fromkeys(("embed_base_url", "llm_base_url", "jev_endpoint"), server.url)
    injected = {"embed": HashEmbedder(), "extractor": ScriptedExtractor(), "judge": ScriptedJudge()}
    assert names(choose(**urls, **injected)) == ("hashed", "scripted", "scripted")


@pytest.mark.parametrize("make", [openai.OpenAI, openai.AsyncOpenAI])
def test_an_openai_client_serves_as_llm_and_embedder_and_stays_open(choose, server, make):
    client = make(base_url=f"{server.url}/v1", api_key="theirs")
    chosen = choose(llm=client, embed=client, llm_model="small")
    assert chosen.extractor.extract([turn("I live in Oslo.")], [])[0].span == (0, 15)
    assert chosen.embedder.embed(["one", "two"]).shape == (2, 64)
    assert server.requests[0].body["model"] == "small"
    assert server.requests[0].headers["authorization"] == "Bearer theirs"
    chosen.close()
    assert not client.is_closed()


@pytest.mark.parametrize(
    "arguments",
    [
        {"llm": "gpt-4o"},
        {"embed": "a/model"},
        {"jev": object()},
        {"judge": object()},
        {"extractor": object()},
        {"embed_dim": 256},
        {"llm_base_url": "127.0.0.1:8000"},
        {"llm_base_url": "http://127.0.0.1:secret/v1"},
        {"embed_base_url": "http://me:secret@127.0.0.1/v1"},
        {"jev_endpoint": "http://127.0.0.1/v1?key=secret"},
        {"llm_api_key": "a secret"},
        {"jev_api_key": "secret\r\nX: y"},
    ],
)
def test_a_bad_choice_is_refused_by_name_without_its_secret(choose, arguments):
    with pytest.raises(SettingsError, match=next(iter(arguments))) as caught:
        choose(**arguments)
    assert "secret" not in str(caught.value)
