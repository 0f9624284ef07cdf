"""Moves a store to another embedder. Stopped at any point, it goes on from there."""

from tqdm import tqdm

from graphmem.errors import ConflictError
from graphmem.ports import Embedder, Vectors
from graphmem.store.database import Database, Run
from graphmem.store.nodes import embed_turns, store_vectors
from graphmem.store.schema import open_store
from graphmem.store.vectors import VectorSpace, unit_vectors

BATCH = 200


def reembed(database: Database, embedder: Embedder) -> int:
    """Returns how many memories this call embedded."""
    open_store(database, embedder.name)
    unit_vectors(embedder, ["A model that does not work must not close the store."])
    database.write("write/reembed_start", embedder=embedder.name)
    store = open_store(database, embedder.name)
    space, after, done = VectorSpace(database, embedder, store), store["reembed_after"], 0

    def save(vectors: dict[str, Vectors], after: str | None) -> None:
        def write(run: Run) -> None:
            if not run("write/reembed_progress", embedder=embedder.name, after=after):
                raise ConflictError("another process is re-embedding this store with another model")
            store_vectors(run, vectors)

        database.writing(write)

    with tqdm(desc="Re-embedding", unit=" memories", delay=1) as bar:
        while rows := database.read("read/texts", after=after, count=BATCH):
            turns = [row for row in rows if row["is_turn"] and row["content"].strip()]
            facts = [row for row in rows if not row["is_turn"]]
            vectors = embed_turns(space, [(row["content"], row["speaker"]) for row in turns])
            vectors += list(space.embed([row["content"] for row in facts])[:, None])
            after = rows[-1]["memory_id"]
            save(
                {row["memory_id"]: v for row, v in zip(turns + facts, vectors, strict=True)}, after
            )
            done += len(rows)
            bar.update(len(rows))
    save({}, None)
    return done
