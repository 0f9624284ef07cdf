"""Measures digest: planted patterns found and false findings, or time and memory at scale.

python -m benchmarks.digest quality --histories 30
python -m benchmarks.digest scale --memories 10000
"""

import argparse
import multiprocessing
import random
import resource
import string
import time
import uuid
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from functools import partial
from typing import Any

import numpy as np

from benchmarks.digest_histories import START, History, generate
from benchmarks.stores import store_folder
from graphmem import SyncMemoryClient
from graphmem.inputs import Message
from graphmem.ports import Claim, Turn
from graphmem.write.candidates import StoredTurn, candidate
from graphmem.write.plan import Plan
from graphmem.write.turns import Batch, store_turns

BATCH = 500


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


def fill(client: SyncMemoryClient, user_id: str, count: int) -> None:
    """`count` facts, two a turn, on 300 subjects. Their words and vectors are made up."""
    engine, chance, noise = client.engine, random.Random(0), np.random.default_rng(0)
    scope, size = engine.scope(user_id, None, None), engine.space.embed(["size"]).shape[1]
    words = ["".join(chance.choices(string.ascii_lowercase, k=6)) for _ in range(8000)]
    centres = noise.normal(size=(300, size))

    def write(batch: Batch, nodes: dict[str, Any], plan: Plan, run: Any) -> None:
        store_turns(run, batch, nodes, [], engine.space.name)
        engine.committer.write_plan(run, scope, plan)

    for start in range(0, count, BATCH):
        plan, messages = Plan(), {}
        for number in range(start, min(start + BATCH, count), 2):
            at, turn_id, text = START + timedelta(days=700 * number / count), str(uuid.uuid4()), ""
            for _ in range(2):
                subject, name = chance.randrange(300), words[int(4000 ** chance.random())].title()
                own = chance.sample(words[10 * subject : 10 * subject + 10], 3)
                said = f"I {' '.join(own + chance.sample(words, 5))} with {name}."
                kind = chance.choice(["fact", "fact", "profile", "event", "event"])
                claim = Claim(said, kind, 0, (len(text), len(text) + len(said)), (name,))
                order = f"{at:%Y%m%dT%H%M%S%f}.{number:012}"
                fact = candidate(
                    claim, StoredTurn(turn_id, Turn(said, "user", at), "", None, order)
                )
                vector = centres[subject] + noise.normal(size=size)
                fact.vector = (vector / np.linalg.norm(vector)).astype(np.float32)
                plan.create(fact)
                text += said + " "
            messages[turn_id] = Message(text, "user", at)
        batch = Batch(scope, "", {}, messages)
        engine.database.writing(
            partial(write, batch, batch.nodes(engine.zone, pending=False), plan)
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
    user_id = f"digest-{uuid.uuid4().hex}"
    with SyncMemoryClient(storage_dir=folder) as client:
        fill(client, user_id, count)
        print(f"{count:,} facts and {count // 2:,} turns, as user {user_id}")
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            fresh.submit(timed_digests, folder, user_id).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["quality", "scale"])
    parser.add_argument("--histories", type=int, default=30)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--storage-dir", help="default: a temporary store")
    parser.add_argument("--verbose", action="store_true", help="print each mistake")
    flags = parser.parse_args()
    with store_folder(flags.storage_dir) as folder:
        if flags.measure == "scale":
            scale(folder, flags.memories)
        else:
            seeds = range(flags.first_seed, flags.first_seed + flags.histories)
            quality(folder, seeds, flags.verbose)


if __name__ == "__main__":
    main()
