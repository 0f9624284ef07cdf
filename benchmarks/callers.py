"""Calls an operation by its name, through each surface. The result is plain JSON values."""

import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import httpx2
import mcp
from anyio.from_thread import start_blocking_portal

from graphmem import SyncMemoryClient
from graphmem.serve.operations import OPERATIONS, to_json
from graphmem.serve.routes import PLACES

Call = Callable[..., Any]
GRAPHMEM = (sys.executable, "-m", "graphmem")
_POSITIONAL = ("query", "memory_id", "verdict_id", "path")


class RefusedError(Exception):
    pass


def in_python(client: SyncMemoryClient, name: str, /, **arguments: Any) -> Any:
    if name in OPERATIONS:
        return to_json(OPERATIONS[name](client, arguments))
    placed = [arguments.pop(key) for key in _POSITIONAL if key in arguments]
    return to_json(getattr(client, name)(*placed, **arguments))


def by_cli(storage_dir: str, name: str, /, **arguments: Any) -> Any:
    words = [name.removesuffix("_file").replace("_", "-")]
    words += [arguments.pop(key) for key in _POSITIONAL if key in arguments]
    for key, value in arguments.items():
        flag = "--" + key.replace("_", "-")
        if name == "cypher":
            words.append(f"{key}={value}")
        elif isinstance(value, list):
            words += [f"{flag.removesuffix('s')}={one}" for one in value]
        else:
            words.append(flag if value is True else f"{flag}={value}")
    command = [*GRAPHMEM, *words, "--json", f"--storage-dir={storage_dir}"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise RefusedError(f"{name}: {done.stderr or done.stdout}")
    return json.loads(done.stdout)


@contextmanager
def listening(command: Sequence[str]) -> Iterator[tuple[str, int]]:
    """A server's URL and process id."""
    with subprocess.Popen([*command, "--port=0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(line for line in server.stderr if line.startswith("Serving on")).split()[-1]
            # A full pipe would stall the server.
            log = partial(shutil.copyfileobj, server.stderr, sys.stderr, 1)
            threading.Thread(target=log, daemon=True).start()
            yield url, server.pid
        finally:
            server.terminate()
            server.wait()


@contextmanager
def by_rest(url: str) -> Iterator[Call]:
    def call(name: str, /, **arguments: Any) -> Any:
        place = PLACES[name]
        where = "params" if place.method == "GET" else "json"
        response = http.request(place.method, place.path.format(**arguments), **{where: arguments})
        if response.is_error:
            raise RefusedError(f"{name}: {response.text}")
        result = response.json()
        return {"memories": result} if name == "list" else result

    # The server closes a connection after five idle seconds, perhaps just as it is reused.
    limits = httpx2.Limits(keepalive_expiry=2)
    with httpx2.Client(base_url=url, timeout=600, limits=limits, trust_env=False) as http:
        yield call


@contextmanager
def by_mcp(server: str | Sequence[str]) -> Iterator[Call]:
    """`server` is a URL, or a command that serves on stdio."""

    def call(name: str, /, **arguments: Any) -> Any:
        result = portal.call(session.call_tool, PLACES[name].tool, arguments)
        if result.is_error:
            raise RefusedError(f"{name}: {result.content[0].text}")
        return result.structured_content

    if not isinstance(server, str):
        server = mcp.StdioServerParameters(command=server[0], args=server[1:], env=dict(os.environ))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(mcp.Client(server)) as session,
    ):
        yield call
