"""What REST and MCP each add to a search, at the median.

Each server runs in a process of its own, and notes how long the client's `search` took inside it.
What a surface adds is the caller's round trip less that, request by request, so it includes the
caller's own HTTP or MCP client.
"""

import argparse
import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

import httpx2
import mcp

from benchmarks.hook import PLACES, THINGS
from graphmem import Settings, SyncMemoryClient
from graphmem.serve import cli
from graphmem.store.local.server import LocalServer

WARM_UP = 20
Ask = Callable[[dict[str, str]], Awaitable[Any]]


def serve_timed(log: str, *words: str) -> None:
    search = SyncMemoryClient.search
    with Path(log).open("w", buffering=1) as times:

        @wraps(search)
        def timed(*args: Any, **kwargs: Any) -> Any:
            start = time.perf_counter()
            result = search(*args, **kwargs)
            if result.hits:  # not the server's own warm-up
                print(time.perf_counter() - start, file=times)
            return result

        SyncMemoryClient.search = timed
        cli.main(words)


@contextmanager
def listening(command: list[str]) -> Iterator[str]:
    with subprocess.Popen([*command, "--port=0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(line for line in server.stderr if line.startswith("Serving on")).split()[-1]
        finally:
            server.terminate()


async def measure(storage_dir: str, user: str, runs: int, log: Path) -> None:
    def command(*words: str) -> list[str]:
        script = "import sys, benchmarks.surfaces as s; s.serve_timed(*sys.argv[1:])"
        return [sys.executable, "-c", script, str(log), *words, f"--storage-dir={storage_dir}"]

    async def report(name: str, ask: Ask) -> None:
        trips = []
        for n in range(WARM_UP + runs):
            question = {"query": f"Where is my {THINGS[n % len(THINGS)]}?", "user_id": user}
            start = time.perf_counter()
            await ask(question)
            trips.append(time.perf_counter() - start)
        inside = [*map(float, log.read_text().split())]
        added = [trip - search for trip, search in zip(trips, inside, strict=True)]
        search_ms, added_ms = (1000 * statistics.median(t[WARM_UP:]) for t in (inside, added))
        print(f"{name:<16} search {search_ms:6.1f} ms   added {added_ms:5.2f} ms")

    with listening(command("serve")) as url, httpx2.Client(base_url=url, timeout=60) as http:

        async def post(question: dict[str, str]) -> Any:
            return http.post("/v1/memories/search", json=question).raise_for_status().json()

        await report("REST", post)
    program, *words = command("mcp")
    stdio = mcp.StdioServerParameters(command=program, args=words, env=dict(os.environ))
    async with mcp.Client(stdio) as session:
        await report("MCP on stdio", lambda question: session.call_tool("memory_search", question))
    with listening(command("mcp", "--transport=streamable-http")) as url:
        async with mcp.Client(url) as session:
            await report("MCP over HTTP", lambda asked: session.call_tool("memory_search", asked))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--storage-dir", help="default: a temporary store")
    parser.add_argument("--turns", type=int, default=200)
    parser.add_argument("--runs", type=int, default=300)
    flags, user = parser.parse_args(), f"benchmark-{uuid.uuid4().hex}"
    said = [
        f"My {THINGS[n % len(THINGS)]} number {n} is in {PLACES[n % len(PLACES)]}."
        for n in range(flags.turns)
    ]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        storage_dir = flags.storage_dir or str(folder / "store")
        if not flags.storage_dir:
            stack.callback(LocalServer(Settings.load(storage_dir=storage_dir)).stop)
        client = stack.enter_context(SyncMemoryClient(storage_dir=storage_dir))
        stack.callback(client.delete_bulk, user, confirm=True)
        client.add(messages=[{"role": "user", "content": text} for text in said], user_id=user)
        asyncio.run(measure(storage_dir, user, flags.runs, folder / "times"))


if __name__ == "__main__":
    main()
