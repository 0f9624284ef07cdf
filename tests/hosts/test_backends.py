import asyncio
import subprocess
import sys

import mcp
import pytest

from graphmem import InvalidInputError
from graphmem.integrations import BACKENDS, get_backend


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("hermes", "prefetch"),
        ("agentica", "as_workspace"),
        ("claude_code", "search"),
        ("openclaw", "search"),
        ("downcity", "act"),
    ],
)
def test_each_host_is_built_from_a_client_and_a_user(name, method, scripted, user):
    assert callable(getattr(get_backend(name, client=scripted, user_id=user), method))


def test_the_mcp_server_is_held_to_the_user(scripted, user):
    scripted.add("My cat is Miso.", user_id=user)

    async def ask(**arguments):
        async with mcp.Client(get_backend("mcp", client=scripted, user_id=user)) as session:
            return await session.call_tool("memory_search", {"query": "my cat", **arguments})

    assert "Miso" in asyncio.run(ask()).content[0].text
    assert asyncio.run(ask(user_id="someone-else")).is_error


def test_an_unknown_name_lists_the_known():
    with pytest.raises(InvalidInputError, match=", ".join(BACKENDS)):
        get_backend("person")


def test_importing_the_package_loads_no_host():
    heavy = '{"neo4j", "agentica", "mcp", "pydantic"}'
    script = f"import sys, graphmem.integrations; print({heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"set()"
