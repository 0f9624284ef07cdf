"""Times every operation through Python, the CLI, REST and MCP, at a usual size and ten times that.

Each surface has new scopes from `benchmarks.fill`, beside whatever the store holds. A time is the
median of the rounds after the first. What works on a whole scope runs once, and so does every
command of the CLI, as a whole process. Python's times include turning the result into JSON values.
"""

import argparse
import random
import tempfile
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.callers import GRAPHMEM, Call, by_cli, by_mcp, by_rest, in_python, listening
from benchmarks.fill import SESSION, Filler
from benchmarks.stores import store_folder
from benchmarks.workload import everyday
from graphmem import SyncMemoryClient
from graphmem.serve.operations import OPERATIONS

SURFACES = ("Python", "CLI", "REST", "MCP")
NOT_IN_MCP = ("add_raw", "flush")


@contextmanager
def caller(surface: str, client: SyncMemoryClient, folder: str) -> Iterator[Call]:
    store = f"--storage-dir={folder}"
    if surface == "REST":
        with listening([*GRAPHMEM, "serve", store]) as (url, _), by_rest(url) as call:
            yield call
    elif surface == "MCP":
        with by_mcp([*GRAPHMEM, "mcp", store]) as call:
            yield call
    else:
        yield partial(by_cli, folder) if surface == "CLI" else partial(in_python, client)


def measure(
    client: SyncMemoryClient, surface: str, call: Call, user_id: str, rounds: int
) -> dict[str, float]:
    times, chance = defaultdict(list), random.Random(0)

    def timed(name: str, /, **arguments: Any) -> Any:
        if surface == "MCP" and name in NOT_IN_MCP:
            return in_python(client, name, **arguments)
        started = time.perf_counter()
        result = call(name, **arguments)
        times[name].append(1000 * (time.perf_counter() - started))
        return result

    for _ in range(1 if surface == "CLI" else 1 + rounds):
        everyday(timed, user_id, chance)
        timed("list_scopes")
        timed("status")
    timed("digest", user_id=user_id)
    if surface in ("REST", "MCP"):
        timed("delete_bulk", user_id=user_id, confirm=True)
    else:
        with tempfile.TemporaryDirectory() as files:
            path = str(Path(files, "scope.jsonl"))
            timed("cypher", query="profile", user_id=user_id)
            timed("check", user_id=user_id)
            timed("export", path=path, user_id=user_id)
            timed("delete_bulk", user_id=user_id, confirm=True)
            timed("import_file", path=path)
        client.delete_bulk(user_id, confirm=True)
    return {name: median(some[1:] or some) for name, some in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--storage-dir", help="default: a temporary store")
    parser.add_argument("--sizes", type=int, nargs="+", default=[600, 6000])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--surfaces", nargs="+", choices=SURFACES, default=SURFACES)
    flags, columns = parser.parse_args(), {}
    with store_folder(flags.storage_dir) as folder, SyncMemoryClient(storage_dir=folder) as client:
        status, filler = client.status(), Filler(client)
        print(f"Beside {status.memories:,} memories in {status.scopes:,} scopes, in ms:\n")
        # Neo4j plans a statement when it first sees it.
        filler.fill({(user_id := _new_user()): SESSION})
        measure(client, "Python", partial(in_python, client), user_id, flags.rounds)
        try:
            for surface in flags.surfaces:
                users = {_new_user(): size for size in flags.sizes}
                filler.fill(users)
                with caller(surface, client, folder) as call:
                    for user_id, size in users.items():
                        column = measure(client, surface, call, user_id, flags.rounds)
                        columns[f"{surface} {size:,}"] = column
        finally:
            show(columns)


def _new_user() -> str:
    return f"operations-{uuid.uuid4().hex}"


def show(columns: dict[str, dict[str, float]]) -> None:
    print("| |", " | ".join(columns), "|\n" + "|---" * (1 + len(columns)) + "|")
    for name in dict.fromkeys([*OPERATIONS, *(name for one in columns.values() for name in one)]):
        cells = (
            f"{one[name]:,.{int(one[name] < 10)}f}" if name in one else ""
            for one in columns.values()
        )
        print(f"| `{name}` |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
