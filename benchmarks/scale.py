"""Search in a small scope alone, then in a store of a million memories; and bytes a memory.

Words and vectors are synthetic: see `benchmarks.fill`. With --storage-dir, a rerun resumes.
"""

import argparse
import random
import time
from pathlib import Path

import numpy as np

from benchmarks.fill import EXCHANGE, Filler, question, user_of
from benchmarks.stores import store_folder
from graphmem import SyncMemoryClient

USUAL = 600


def sizes_of(memories: int, scopes: int, large: int) -> dict[str, int]:
    """The large scope comes first, so that the others are filled beside it."""
    sizes = {user_of(size): size for size in (large, large // 10, 10 * USUAL, USUAL)}
    others, exchanges = scopes - len(sizes), (memories - sum(sizes.values())) // EXCHANGE
    return sizes | {f"other-{n}": (exchanges + n) // others * EXCHANGE for n in range(others)}


def time_searches(client: SyncMemoryClient, size: int, searches: int) -> None:
    chance, times, status = random.Random(0), [], client.status()
    for _ in range(searches):
        started = time.perf_counter()
        hits = client.search(question(chance), user_of(size)).hits
        times.append(1000 * (time.perf_counter() - started))
        assert hits
    p50, p95 = np.percentile(times[-len(times) // 3 :], [50, 95])
    print(
        f"search of {size:,} in a store of {status.memories:,} in {status.scopes:,} scopes: "
        f"p50 {p50:.1f} ms, p95 {p95:.1f} ms",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--storage-dir", help="default: a temporary store")
    parser.add_argument("--memories", type=int, default=1_000_000)
    parser.add_argument("--scopes", type=int, default=1000)
    parser.add_argument("--large", type=int, default=100_000, help="memories in the large scope")
    parser.add_argument("--searches", type=int, default=600, help="the last third are timed")
    parser.add_argument("--bytes", action="store_true", help="stop the server, and weigh its files")
    flags = parser.parse_args()
    with store_folder(flags.storage_dir) as folder, SyncMemoryClient(storage_dir=folder) as client:
        filler = Filler(client)
        filler.fill({user_of(USUAL): USUAL})
        if client.status().scopes == 1:
            time_searches(client, USUAL, 3 * flags.searches)  # a new server is slow to warm up
        filler.fill(sizes_of(flags.memories, flags.scopes, flags.large))
        for size in (flags.large, 10 * USUAL, USUAL):
            time_searches(client, size, flags.searches)
        if flags.bytes:
            memories = client.status().memories
            client.engine.database.local.stop()  # until then, some pages are only in memory
            files = Path(folder, "neo4j/data/databases/neo4j").rglob("*")
            size = sum(path.stat().st_size for path in files if path.is_file())
            print(f"{size / memories:,.0f} bytes a memory, without transaction logs")


if __name__ == "__main__":
    main()
