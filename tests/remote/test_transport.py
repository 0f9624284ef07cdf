"""What holds for every remote provider: errors, retries, deadlines, keys and foreign variables."""

import threading
import traceback

import pytest

from graphmem import ProviderError
from graphmem.ports import Pair
from tests.remote.conftest import turn
from tests.remote.servers import HANG, TRICKLE, Reply, refusal

KEY = "sk-test-0123456789abcdef"
USES = {
    "llm": lambda chosen, texts: chosen.extractor.extract([*map(turn, texts)], []),
    "embed": lambda chosen, texts: chosen.embedder.embed(texts),
    "jev": lambda chosen, texts: chosen.judge.judge([Pair("I row.", text) for text in texts]),
}


@pytest.fixture(params=USES)
def use(request, choose, server):
    kind = request.param
    url_setting = "jev_endpoint" if kind == "jev" else f"{kind}_base_url"

    def use(texts=("I live in Oslo.",), **settings):
        settings = {f"{kind}_{name}": value for name, value in settings.items()}
        return USES[kind](choose(**{url_setting: f"{server.url}/v1"}, **settings), texts)

    return use


def test_the_key_is_sent_as_a_bearer_token(use, server):
    assert len(use(api_key=f"{KEY}\n")) == 1
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("key", [None, KEY])
def test_foreign_variables_redirect_and_add_nothing(use, server, elsewhere, monkeypatch, key):
    for name in ("OPENAI_BASE_URL", "TYPESAFE_BASE_URL", "HTTP_PROXY", "http_proxy"):
        monkeypatch.setenv(name, elsewhere.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "DEFAULT_MODEL"):
        monkeypatch.setenv(f"OPENAI_{name}", "foreign")
        monkeypatch.setenv(f"TYPESAFE_{name}", "foreign")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: foreign\nAuthorization: Bearer foreign")
    use(api_key=key)
    [request] = server.requests
    assert "foreign" not in str(request) and not elsewhere.requests
    assert request.headers.get("authorization") == (key and f"Bearer {key}")


def test_a_redirect_is_not_followed(use, server, elsewhere):
    server.script = [Reply({}, 307, {"Location": f"{elsewhere.url}/v1/embeddings"})]
    with pytest.raises(ProviderError, match="307"):
        use(api_key=KEY)
    assert not elsewhere.requests


def test_a_retry_waits_as_long_as_the_server_asks(use, server):
    server.script = [refusal(429, "slow down", Retry_After="1")]
    assert len(use()) == 1
    assert server.requests[1].at - server.requests[0].at >= 0.99


def test_an_overloaded_server_is_retried_a_few_times(use, server):
    server.instead = lambda request: refusal(529, "overloaded", retry_after_ms="1")
    with pytest.raises(ProviderError, match="overloaded"):
        use()
    assert len(server.requests) in (3, 4)


@pytest.mark.parametrize("reply", [HANG, TRICKLE, refusal(429, "later", Retry_After="100")])
def test_the_timeout_covers_the_whole_request(use, server, reply):
    server.instead = lambda request: reply
    with pytest.raises(ProviderError, match=r"within 0\.3 s|429"):
        use(timeout=0.3)


@pytest.mark.parametrize("status", [400, 401, 403, 404, 422])
def test_a_refusal_is_not_retried_and_never_shows_the_key(use, server, status):
    server.script = [refusal(status, f"no use for {KEY}")]
    with pytest.raises(ProviderError, match=str(status)) as caught:
        use(api_key=KEY)
    assert KEY not in "".join(traceback.format_exception(caught.value))
    assert caught.value.__context__ is None and len(server.requests) == 1


@pytest.mark.parametrize("body", [b"<html>Sign in</html>", {}, [], {"answers": {}, "data": []}])
def test_a_reply_in_another_protocol_is_an_error(use, server, body):
    server.script = [Reply(body)]
    with pytest.raises(ProviderError):
        use()


def test_four_requests_are_in_flight_for_all_callers_together(choose, server):
    four, lock, flying, most = threading.Barrier(4, timeout=30), threading.Lock(), [], []

    def count(request):
        with lock:
            flying.append(request)
            most.append(len(flying))
        four.wait()
        server.closing.wait(0.05)
        with lock:
            flying.remove(request)

    server.instead = count
    judge = choose(jev_endpoint=server.url, jev_max_questions=1).judge
    pairs = [Pair("I row.", f"I own {number} hats.") for number in range(6)]
    callers = [threading.Thread(target=judge.judge, args=(pairs,)) for _ in range(2)]
    for caller in callers:
        caller.start()
    for caller in callers:
        caller.join()
    assert (max(most), len(most)) == (4, 12)
