"""What REST and MCP each add to a search, at the median.

Each server runs in a process of its own, and notes how long the client's `search` took inside it.
What a surface adds is the caller's round trip less that, request by request, so it includes the
caller's own HTTP or MCP client.
"""

import argparse
import statistics
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack
from functools import wraps
from pathlib import Path
from typing import Any

from benchmarks.callers import Call, by_mcp, by_rest, listening
from benchmarks.hook import PLACES, THINGS
from benchmarks.stores import store_folder
from graphmem import SyncMemoryClient
from graphmem.serve import cli

WARM_UP = 20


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


def measure(storage_dir: str, user: str, runs: int, log: Path) -> None:
    def command(*words: str) -> list[str]:
        script = "import sys, benchmarks.surfaces as s; s.serve_timed(*sys.argv[1:])"
        return [sys.executable, "-c", script, str(log), *words, f"--storage-dir={storage_dir}"]

    def report(name: str, call: Call) -> None:
        trips = []
        for n in range(WARM_UP + runs):
            question = {"query": f"Where is my {THINGS[n % len(THINGS)]}?", "user_id": user}
            start = time.perf_counter()
            call("search", **question)
            trips.append(time.perf_counter() - start)
        inside = [*map(float, log.read_text().split())]
        added = [trip - search for trip, search in zip(trips, inside, strict=True)]
        search_ms, added_ms = (1000 * statistics.median(t[WARM_UP:]) for t in (inside, added))
        print(f"{name:<16} search {search_ms:6.1f} ms   added {added_ms:5.2f} ms")

    with listening(command("serve")) as (url, _), by_rest(url) as call:
        report("REST", call)
    with by_mcp(command("mcp")) as call:
        report("MCP on stdio", call)
    with listening(command("mcp", "--transport=streamable-http")) as (url, _), by_mcp(url) as call:
        report("MCP over HTTP", call)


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
        storage_dir = stack.enter_context(store_folder(flags.storage_dir))
        client = stack.enter_context(SyncMemoryClient(storage_dir=storage_dir))
        stack.callback(client.delete_bulk, user, confirm=True)
        client.add(messages=[{"role": "user", "content": text} for text in said], user_id=user)
        measure(storage_dir, user, flags.runs, folder / "times")


if __name__ == "__main__":
    main()
