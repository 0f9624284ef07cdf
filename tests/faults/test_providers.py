"""A remote model hangs, or keeps answering 429."""

from contextlib import closing

import pytest

from graphmem import SyncMemoryClient
from tests.remote.servers import HANG, Server, refusal
from tests.scripted import ScriptedExtractor, contents
from tests.test_local_server import eventually


@pytest.mark.parametrize(
    ("settings", "reply"),
    [
        (lambda url: {"llm_base_url": url, "llm_timeout": 1}, HANG),
        (
            lambda url: {"jev_endpoint": url, "jev_timeout": 1, "extractor": ScriptedExtractor()},
            refusal(429, "slow down", retry_after_ms="1"),
        ),
    ],
    ids=["the extractor hangs", "the judge answers 429"],
)
def test_the_turn_is_kept_and_a_retry_finishes_it(connection, scripted, user, settings, reply):
    scripted.add("My city is Oslo.", user_id=user)
    move = {"content": "My city is Graz.", "user_id": user, "request_id": "move"}
    with (
        closing(Server()) as server,
        SyncMemoryClient(**connection, **settings(f"{server.url}/v1")) as client,
    ):
        server.instead = lambda request: reply
        failed = client.add(**move)
        assert failed.error and failed.pending == failed.source_ids
        assert contents(client.list(user)) == ["My city is Oslo."]
        server.instead = lambda request: None
        assert eventually(lambda: not client.add(**move).pending)
    [city] = scripted.list(user)
    assert contents(city.evolution_chain) == ["My city is Graz.", "My city is Oslo."]
    assert len(scripted.list(user, layers=["L0"])) == 2
