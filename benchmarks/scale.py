"""Search as one scope grows, and as other scopes are added beside a small one.

Bulk vectors are synthetic: real embeddings of a few thousand turns, reused with noise.
"""

import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.histories import as_messages, one_long_history, recall_sets
from benchmarks.stores import parser_for, store_folder
from graphmem import SyncMemoryClient


class Synthetic:
    def __init__(self, real, texts):
        self.name, self.rng, self.seeds = real.name, np.random.default_rng(0), real.embed(texts)

    def embed(self, texts):
        chosen = self.rng.choice(self.seeds, len(texts))
        return chosen + self.rng.normal(0, 0.3 * self.seeds.std(), chosen.shape)


def fill(client, user_id, turns):
    for start in range(0, len(turns), 1000):
        messages = as_messages(turns[start : start + 1000])
        client.add_raw(messages=messages, user_id=user_id, session_id=str(start))


def p50(call, seconds=6):
    """Of the second half of the calls; the first half warms up."""
    times, deadline = [], time.monotonic() + seconds
    while time.monotonic() < deadline or len(times) < 6:
        started = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - started))
    return median(times[len(times) // 2 :])


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--large", type=int, default=100_000, help="memories in the large scope")
    parser.add_argument("--scopes", type=int, default=1000)
    parser.add_argument("--each", type=int, default=900, help="memories in each other scope")
    flags = parser.parse_args()
    sets = recall_sets(flags.data)
    turns = one_long_history(sets, max(flags.large, 600))
    queries = cycle(q["text"] for h in next(iter(sets.values())) for q in h["questions"])
    with store_folder(flags.storage_dir) as folder, SyncMemoryClient(storage_dir=folder) as memory:

        def show(label, user_id, seconds=6):
            searched = p50(lambda: memory.search(next(queries), user_id), seconds)
            listed = p50(lambda: memory.list(user_id, layers=["L0"], limit=20), 1)
            added = p50(lambda: memory.add_raw(next(queries), user_id=user_id), 1)
            print(f"{label}: search {searched:.1f}, list {listed:.1f}, add_raw {added:.1f} ms")

        fill(memory, "small", turns[:600])
        show("600 alone", "small", seconds=25)
        synthetic = Synthetic(memory.engine.providers.embedder, [t["text"] for t in turns[:3000]])
        with SyncMemoryClient(storage_dir=folder, embed=synthetic) as bulk:
            rest = cycle(turns)
            for number in range(flags.scopes):
                fill(bulk, f"other-{number}", list(islice(rest, flags.each)))
            fill(bulk, "large", turns)
        show(f"{flags.large:,} in the scope", "large", seconds=12)
        show(f"600 among {flags.scopes:,} others", "small")
        files = Path(folder, "neo4j/data/databases/neo4j").rglob("*")
        size = sum(path.stat().st_size for path in files if path.is_file())
        print(f"{size / memory.status().memories:,.0f} bytes a memory, without transaction logs")
