"""The time of a warm `graphmem-hook search`, as a whole process."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack

from graphmem import Settings, SyncMemoryClient
from graphmem.integrations.warm.installing import script
from graphmem.store.local.server import LocalServer

THINGS = ["bicycle", "camera", "invoice", "passport", "laptop", "violin", "tent", "contract"]
PLACES = ["Oslo", "Lima", "Accra", "Hanoi", "Porto", "Quebec", "Kyoto"]


def measure(storage_dir: str, turns: int, runs: int) -> list[float]:
    user = f"benchmark-{uuid.uuid4().hex}"
    flags = [f"--user-id={user}", f"--storage-dir={storage_dir}", "--wait=300"]
    said = [
        f"I left {THINGS[n % len(THINGS)]} number {n} in {PLACES[n % len(PLACES)]}."
        for n in range(turns)
    ]

    def search(number: int) -> float:
        prompt = f"Where did I leave {THINGS[number % len(THINGS)]} number {number}?"
        event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": prompt}).encode()
        start = time.perf_counter()
        done = subprocess.run([hook, "search", *flags], input=event, capture_output=True)
        if b"relevant-memories" not in done.stdout:
            raise SystemExit(f"nothing was recalled: {done.stderr.decode()}")
        return (time.perf_counter() - start) * 1000

    hook = script("graphmem-hook")
    with SyncMemoryClient(storage_dir=storage_dir) as client:
        try:
            for start in range(0, turns, 1000):
                messages = [{"role": "user", "content": text} for text in said[start:][:1000]]
                client.add_raw(messages=messages, user_id=user)
            return [search(number % turns) for number in range(runs + 1)]
        finally:
            subprocess.run([hook, "stop"], check=True)
            client.delete_bulk(user, confirm=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--storage-dir", help="default: a new store, removed afterwards")
    parser.add_argument("--turns", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=50)
    flags = parser.parse_args()
    with ExitStack() as stack:
        os.environ["XDG_STATE_HOME"] = stack.enter_context(
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        )
        if not (folder := flags.storage_dir):
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            stack.callback(LocalServer(Settings.load(storage_dir=folder)).stop)
        cold, *warm = measure(folder, flags.turns, flags.runs)
    p50, p95 = statistics.median(warm), statistics.quantiles(warm, n=20, method="inclusive")[-1]
    print(f"{flags.turns} turns: warm p50 {p50:.0f} ms, p95 {p95:.0f} ms")
    print(f"first search, with Neo4j already up: {cold:.0f} ms")


if __name__ == "__main__":
    main()
