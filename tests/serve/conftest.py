import asyncio
import json
import re
import subprocess
import sys
from contextlib import contextmanager

import mcp
import pytest
from starlette.testclient import TestClient

from graphmem.serve.access import UNBOUND, Tokens
from graphmem.serve.mcp import create_server
from graphmem.serve.rest import create_app


@contextmanager
def rest_client(client, binding=None):
    tokens, headers = Tokens({"k3y": binding}) if binding else None, {"Authorization": "Bearer k3y"}
    with TestClient(create_app(client, tokens), "http://localhost", headers=headers) as http:
        yield http


@pytest.fixture
def rest(scripted):
    with rest_client(scripted) as http:
        yield http


class Tools:
    """The official client, on a server in this process."""

    def __init__(self, client, binding=UNBOUND):
        self._server = create_server(client, binding)

    def _ask(self, question):
        async def ask():
            async with mcp.Client(self._server) as session:
                return await question(session)

        return asyncio.run(ask())

    def listed(self):
        return {tool.name: tool for tool in self._ask(lambda session: session.list_tools()).tools}

    def result(self, name, **arguments):
        return self._ask(lambda session: session.call_tool(name, arguments))

    def __call__(self, name, **arguments):
        return unfenced(self.result(name, **arguments))

    def refusal(self, name, **arguments):
        result = self.result(name, **arguments)
        assert result.is_error
        return result.content[0].text


def unfenced(result):
    assert not result.is_error, result.content[0].text
    opening, written, closing = result.content[0].text.split("\n")
    assert (opening, closing) == ("<relevant-memories>", "</relevant-memories>")
    assert json.loads(written) == result.structured_content
    return result.structured_content


@contextmanager
def serving(environment, *words):
    """A server in a process of its own, and its URL. It must stop cleanly when told to."""
    command = [sys.executable, "-m", "graphmem", *words, "--port", "0"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = (re.match(r"Serving on (\S+)", line) for line in process.stderr)
            yield next(filter(None, found))[1]
        finally:
            process.terminate()
            log = process.communicate(timeout=60)[1]
    assert process.returncode == 0, log
