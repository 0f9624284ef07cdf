"""Has a new local server plan and compile the search statements before anyone waits on them."""

import sys
from collections.abc import Sequence
from contextlib import closing
from datetime import UTC

import numpy as np
from attrs import frozen

from graphmem.inputs import Scope, Selection
from graphmem.recall.browse import Browser
from graphmem.recall.search import Search
from graphmem.settings import Settings
from graphmem.store.database import Database
from graphmem.store.vectors import VectorSpace

# Neo4j compiles a statement's expressions once it has run ten times.
ROUNDS = 30


@frozen
class _AnyVector:
    name: str
    dimensions: int

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return np.random.default_rng().normal(size=(len(texts), self.dimensions))


def warm_up(database: Database) -> None:
    stores = [row["store"] for row in database.read("read/store") if "dimensions" in row["store"]]
    for store in stores:
        space = VectorSpace(database, _AnyVector(store["embedder"], store["dimensions"]), store)
        for row in database.read("read/scopes", app_id=None, limit=1):
            selection = Selection([Scope(row["app_id"], row["user_id"]).owner], [])
            browser = Browser(database, UTC, row["user_id"], [row["app_id"]], selection)
            for _ in range(ROUNDS):
                Search(browser, space, "home work 家", None, 0, "").run(10, None, None)


if __name__ == "__main__":
    uri, password = sys.argv[1], sys.stdin.read()
    with closing(Database(Settings(uri=uri, password=password, database="neo4j"))) as connected:
        warm_up(connected)
