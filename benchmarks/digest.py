"""Measures digest: what it finds, its time and memory, and its cost in the background.

python -m benchmarks.digest quality --histories 30
python -m benchmarks.digest scale --memories 10000
python -m benchmarks.digest dual --memories 10000
"""

import argparse
import multiprocessing
import resource
import time
import uuid
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from benchmarks.digest_dual import dual
from benchmarks.digest_histories import History, generate
from benchmarks.fill import Filler, user_of
from benchmarks.stores import store_folder
from graphmem import SyncMemoryClient


def score(client: SyncMemoryClient, history: History, user_id: str) -> tuple[Counter, list[str]]:
    """Counts by outcome and kind, and the mistakes in words.

    A finding is true if a planted pattern of its kind holds two thirds of its evidence, and it
    cites half of that pattern. Each planted pattern makes only one finding true.
    """
    client.add(messages=history.messages(), user_id=user_id)
    counts, mistakes, left = Counter(), [], list(history.planted)
    for pattern in client.digest(user_id).created:
        cited = {source.content for source in pattern.sources}
        for kind, said in left:
            if kind == pattern.kind and len(cited & said) >= max(len(cited) / 1.5, len(said) / 2):
                left.remove((kind, said))
                counts["found", kind] += 1
                break
        else:
            counts["false", pattern.kind] += 1
            mistakes.append(f"false {pattern.kind}: {pattern.content} {sorted(cited)}")
    counts.update(("missed", kind) for kind, _ in left)
    return counts, mistakes + [f"missed {kind}: {sorted(said)}" for kind, said in left]


def quality(folder: str, seeds: range, verbose: bool) -> None:
    counts = Counter()
    for seed in seeds:
        history, user_id = generate(seed), f"digest-{uuid.uuid4().hex}"
        with SyncMemoryClient(storage_dir=folder, extractor=history, judge=history) as client:
            some, mistakes = score(client, history, user_id)
            client.delete_bulk(user_id, confirm=True)
        counts += some
        for mistake in mistakes if verbose else []:
            print(f"seed {seed}: {mistake}")
    kinds = sorted({kind for _, kind in counts})
    for name, some in [*((kind, [kind]) for kind in kinds), ("all", kinds)]:
        found, missed, false = (
            sum(counts[outcome, kind] for kind in some) for outcome in ("found", "missed", "false")
        )
        print(
            f"{name:10}  found {found}/{found + missed} ({found / max(found + missed, 1):.1%})"
            f"  false {false}/{found + false} ({false / max(found + false, 1):.1%})"
        )


def timed_digests(folder: str, user_id: str) -> None:
    with SyncMemoryClient(storage_dir=folder) as client:
        for name in ("first digest", "second digest", "third digest"):
            started = time.perf_counter()
            result = client.digest(user_id)
            kinds = dict(Counter(pattern.kind for pattern in result.created))
            print(f"{name}: {time.perf_counter() - started:.1f} s, created {kinds}")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2
    print(f"peak memory, with the embedder and without Neo4j: {peak:.2f} GiB")


def scale(folder: str, count: int) -> None:
    """In a store that `benchmarks.scale` filled, this finds its scope of that size."""
    user_id = user_of(count)
    with SyncMemoryClient(storage_dir=folder) as client:
        Filler(client).fill({user_id: count})
        print(f"{count:,} memories, half of them facts, as user {user_id}")
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            fresh.submit(timed_digests, folder, user_id).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["quality", "scale", "dual"])
    parser.add_argument("--histories", type=int, default=30)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=40, help="dual begins no round after this")
    parser.add_argument("--storage-dir", help="default: a temporary store")
    parser.add_argument("--verbose", action="store_true", help="print each mistake")
    flags = parser.parse_args()
    with store_folder(flags.storage_dir) as folder:
        if flags.measure == "scale":
            scale(folder, flags.memories)
        elif flags.measure == "dual":
            dual(folder, flags.memories, flags.seconds)
        else:
            seeds = range(flags.first_seed, flags.first_seed + flags.histories)
            quality(folder, seeds, flags.verbose)


if __name__ == "__main__":
    main()
