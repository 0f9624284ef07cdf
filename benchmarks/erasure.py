"""Erases large scopes, then looks for their text everywhere. Text and vectors are synthetic.

Of each four memories, one is a user's turn, two are its facts, and one is the assistant's echo.
The filtered deletion takes the session that holds nine exchanges in ten, so the rest is searched
for echoes.
"""

import argparse
import logging
import mmap
import random
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from attrs import asdict

from benchmarks.stores import store_folder
from graphmem import SyncMemoryClient
from graphmem.inputs import Scope
from graphmem.model import Layer
from graphmem.store import keywords
from graphmem.store.nodes import sort_key, store_vectors
from graphmem.text import tokens
from graphmem.transfer import records
from graphmem.transfer.rebuild import rows_of, vectors_of
from graphmem.write.turns import open_scope
from tests.scripted import HashEmbedder

# Short vectors, since indexing them is most of a fill, and deleting one does not read it.
EMBEDDER, START = HashEmbedder(dimensions=16), datetime(2024, 1, 1, tzinfo=UTC)
# Each user's word is in every one of their memories, and in nobody else's.
WORDS = {"whole": "quillwortz", "filtered": "zephyrinth", "kept": "marrowfatz"}
FILTERS = {"filtered": {"session_ids": ["one"]}, "whole": {}}
EXCHANGES_A_TRANSACTION = 500
HOLDING = """
MATCH (n) WITH [properties(n)] + [(n)-[edge]->() | properties(edge)] AS maps
WHERE any(map IN maps WHERE any(key IN keys(map) WHERE key <> 'embedding'
  AND any(value IN [] + map[key] WHERE toLower(toStringOrNull(value)) CONTAINS $word)))
WITH 1 AS found LIMIT 1
RETURN count(*)
"""
BY_KEYWORD = (
    "CALL db.index.fulltext.queryNodes('graphmem_keywords', $query) YIELD node RETURN count(*)"
)
BY_VECTOR = """
CALL db.index.vector.queryNodes('graphmem_vectors', 100, $vector) YIELD node
WITH node WHERE coalesce(node.owner = $owner, true) RETURN count(*)
"""


def exchange(number, word, chance):
    session = "one" if number % 10 else "two"
    at, arrival = START + timedelta(minutes=number), 2 * number + 1

    def sentence():  # the first words are by far the most common, as in real text
        others = (f"w{int(5000 ** chance.random())}x" for _ in range(chance.randint(4, 9)))
        return f"{word} {' '.join(others)}."

    def memory(content, role="user", **more):
        key = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{word}{chance.random()}"))
        fields = {"layer": Layer.RAW, "kind": "turn", "session_id": session} | more
        return records.MemoryRecord(
            memory_id=key,
            status="current",
            content=content,
            role=role,
            memory_at=at,
            valid_from=at,
            sort_key=sort_key(at, more.get("arrival", arrival), key),
            **fields,
        )

    claims = [sentence(), sentence()]
    yield (turn := memory(" ".join(claims), position=arrival, arrival=arrival))
    yield (echo := memory(claims[0], "assistant", position=arrival + 1, arrival=arrival + 1))
    yield records.Edge(type="FOLLOWS", start=echo.memory_id, end=turn.memory_id)
    for claim in claims:
        entities = [records.Entity(f"{word} {chance.randrange(1000)}")]
        yield (fact := memory(claim, layer=Layer.FACT, kind="fact", entities=entities))
        span = (start := turn.content.index(claim), start + len(claim))
        ends = {"start": fact.memory_id, "end": turn.memory_id}
        yield records.Edge(type="DERIVED_FROM", span=span, supports=True, **ends)
        links = [("CREATED", fact.memory_id), ("PROMPTED_BY", turn.memory_id)]
        ruling = {"action": "ADD", "judge": "none", "probability": 1.0, "position": 0}
        yield records.Verdict(verdict_id=str(uuid.uuid4()), at=at, links=links, **ruling)


def fill(client, user_id, size):
    """As an import writes, without a file to write, check and read."""
    engine, chance, scope = client.engine, random.Random(user_id), Scope("default", user_id)
    opening = records.ScopeRecord(**asdict(scope), arrivals=size)

    def write(rows, vectors, run):
        open_scope(run, scope)
        run("transfer/restore", version=str(uuid.uuid4()), **rows)
        store_vectors(run, vectors)

    def made(start):
        numbers = range(start, min(start + EXCHANGES_A_TRANSACTION, size // 4))
        some = [each for n in numbers for each in exchange(n, WORDS[user_id], chance)]
        return partial(write, rows_of(some, opening, UTC), vectors_of(some, engine.space, None))

    # Python makes one transaction while Neo4j writes the one before.
    with ThreadPoolExecutor(1) as pool:
        last = pool.submit(int)
        for work in map(made, range(0, size // 4, EXCHANGES_A_TRANSACTION)):
            last.result()
            last = pool.submit(engine.database.writing, work)
        last.result()


def traces(client, user_id):
    """Whether a property or an edge holds the user's word, and how many nodes each index has."""
    word, owner = WORDS[user_id], Scope("default", user_id).owner
    given = {"word": word, "owner": owner, "query": keywords.any_of([owner], [word])}
    given["vector"] = EMBEDDER.embed([word])[0].tolist()
    return client.engine.database.in_session(
        lambda session: [
            session.run(q, given).single()[0] for q in (HOLDING, BY_KEYWORD, BY_VECTOR)
        ]
    )


def files_holding(folder, *user_ids):
    def holds(path):
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
            return any(data.find(WORDS[user_id].encode()) >= 0 for user_id in user_ids)

    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.stat().st_size)
    return sorted(path.relative_to(folder) for path in files if holds(path))


def timed(call, *arguments, **options):
    started = time.perf_counter()
    return call(*arguments, **options), time.perf_counter() - started


def erase_beside_another(client, user_ids, size, path):
    def kept():
        client.export(path, "kept")
        return path.read_bytes().splitlines()[1:]

    fill(client, "kept", 400)
    before = kept()
    for user_id in user_ids:
        print(
            f"{user_id} scope: filled in {timed(fill, client, user_id, size)[1]:.0f} s", flush=True
        )
        assert all(traces(client, user_id)), "the search for traces finds nothing to begin with"
        some = [m for layer in ("L1", "L0") for m in client.list(user_id, layers=[layer], limit=5)]
        single = median(timed(client.erase, memory.memory_id)[1] for memory in some)
        erased, seconds = timed(client.delete_bulk, user_id, confirm=True, **FILTERS[user_id])
        print(
            f"{user_id} scope: erase p50 {1000 * single:.0f} ms; "
            f"delete_bulk of {erased.deleted:,} in {seconds:.1f} s",
            flush=True,
        )
        assert tokens._stem.cache_info().currsize == 0, "words are still cached"
        if FILTERS[user_id]:
            client.delete_bulk(user_id, session_ids=["two"], confirm=True)
        assert traces(client, user_id) == [0, 0, 0]
    assert kept() == before, "another scope changed"
    assert client.check() == []


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=100_000, help="in each scope")
    parser.add_argument("--scopes", nargs="+", choices=FILTERS, default=[*FILTERS])
    flags = parser.parse_args()
    with store_folder() as old, TemporaryDirectory() as scratch:
        backup, log = Path(scratch, "backup.jsonl"), logging.FileHandler(Path(old, "graphmem.log"))
        logging.getLogger("graphmem").addHandler(log)
        logging.getLogger("graphmem").setLevel(logging.DEBUG)
        with SyncMemoryClient(storage_dir=old, embed=EMBEDDER) as client:
            erase_beside_another(client, flags.scopes, flags.memories, backup)
            client.export(backup)
            client.engine.database.local.stop()
        left = files_holding(old, "whole", "filtered")
        assert all(path.is_relative_to("neo4j/data") for path in left), left
        print("Neo4j's own files that still hold the text:", *left, sep="\n  ")
        with store_folder() as new, SyncMemoryClient(storage_dir=new, embed=EMBEDDER) as client:
            client.import_file(backup)
            client.engine.database.local.stop()
            assert files_holding(new, "kept") and not files_holding(new, "whole", "filtered")
        print("after export and import into a new folder: none")
