from contextlib import ExitStack, closing
from datetime import UTC, datetime

import pytest

from graphmem import Settings
from graphmem.ports import Turn
from graphmem.providers.choose import choose_providers
from tests.remote.servers import Server

INJECTED = ("embed", "extractor", "judge", "llm", "jev")


def turn(content, role="user", speaker=None):
    return Turn(content, role, datetime(2025, 3, 1, tzinfo=UTC), speaker)


@pytest.fixture
def server():
    with closing(Server()) as server:
        yield server


@pytest.fixture
def elsewhere():
    """A server that nothing should reach."""
    with closing(Server()) as server:
        yield server


@pytest.fixture
def choose():
    """Providers, from the arguments that a client takes."""
    with ExitStack() as stack:

        def choose(**arguments):
            injected = {name: arguments.pop(name) for name in INJECTED if name in arguments}
            providers = choose_providers(Settings.load(**arguments), **injected)
            return stack.enter_context(closing(providers))

        yield choose


@pytest.fixture
def llm(choose, server):
    return choose(llm_base_url=f"{server.url}/v1")
