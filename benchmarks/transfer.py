"""Times the import and the export of one large scope, and the export's memory.

python -m benchmarks.transfer --memories 100000
"""

import argparse
import random
import string
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import psutil

from benchmarks.stores import store_folder
from graphmem import SyncMemoryClient
from graphmem.model import Layer
from graphmem.store.nodes import sort_key
from graphmem.transfer import records

START = datetime(2024, 1, 1, tzinfo=UTC)


def made_up(client: SyncMemoryClient, user_id: str, turns: int) -> Iterator[records.Record]:
    """Each turn gives one fact, with an entity and a verdict. Words and vectors are random."""
    space, chance, noise = client.engine.space, random.Random(0), np.random.default_rng(0)
    size, previous = space.embed(["size"]).shape[1], None
    words = ["".join(chance.choices(string.ascii_lowercase, k=6)) for _ in range(8000)]
    yield records.Header(
        format="graphmem", version=1, exported_at=START, embedder=space.name, timezone="UTC"
    )
    yield records.ScopeRecord(app_id="default", user_id=user_id, agent_id="", arrivals=turns)
    for number in range(turns):
        at, text = START + timedelta(minutes=number), " ".join(chance.sample(words, 14))
        turn, fact, verdict = (str(uuid.uuid4()) for _ in range(3))
        order, vector = sort_key(at, number + 1, turn), noise.normal(size=size)
        shared = {"status": "current", "content": text, "role": "user", "memory_at": at}
        shared |= {"valid_from": at, "vector": records.packed(vector / np.linalg.norm(vector))}
        place = {"position": number, "arrival": number + 1, "sort_key": order}
        yield records.MemoryRecord(memory_id=turn, layer=Layer.RAW, kind="turn", **shared, **place)
        about = {"entities": [records.Entity(chance.choice(words))], "sort_key": f"{order}.0"}
        yield records.MemoryRecord(memory_id=fact, layer=Layer.FACT, kind="fact", **shared, **about)
        yield records.Edge(type="DERIVED_FROM", start=fact, end=turn, span=(0, 97), supports=True)
        yield records.Verdict(
            verdict_id=verdict,
            action="ADD",
            judge="none",
            probability=1,
            at=at,
            position=0,
            links=[("CREATED", fact), ("PROMPTED_BY", turn)],
        )
        if previous:
            yield records.Edge(type="FOLLOWS", start=turn, end=previous)
        previous = turn


def measure(name: str, work: Callable[[], object]) -> None:
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.05):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    started = time.perf_counter()
    work()
    done.set()
    growth = (max(sizes) - sizes[0]) / 2**20
    print(f"{name}: {time.perf_counter() - started:.1f} s, and {growth:.0f} MiB more memory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--storage-dir", help="default: a temporary store")
    flags, user_id = parser.parse_args(), f"transfer-{uuid.uuid4().hex}"
    with (
        tempfile.TemporaryDirectory() as files,
        store_folder(flags.storage_dir) as folder,
        SyncMemoryClient(storage_dir=folder) as client,
    ):
        path = Path(files, "scope.jsonl")
        with path.open("wb") as file:
            count = 0
            for record in made_up(client, user_id, flags.memories // 2):
                file.write(records.line_of(record))
                count += 1
            file.write(records.line_of(records.End(count)))
        print(f"{flags.memories:,} memories, {path.stat().st_size / 2**20:.0f} MiB")
        measure("import", lambda: client.import_file(path))
        measure("import again", lambda: client.import_file(path))
        measure("export", lambda: client.export(path, user_id))
        if flags.storage_dir:
            client.delete_bulk(user_id, confirm=True)


if __name__ == "__main__":
    main()
