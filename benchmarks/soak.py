"""Mixed load from many clients against `graphmem serve`: memory over time, errors, then `check`.

Each client has a scope from `benchmarks.fill`, and goes round every everyday operation with the
default models. It also reads its neighbour's scope, and now and then digests its own.
"""

import argparse
import random
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import httpx2
import numpy as np
import psutil

from benchmarks.callers import GRAPHMEM, RefusedError, by_rest, listening
from benchmarks.fill import Filler, question
from benchmarks.stores import store_folder
from benchmarks.workload import everyday
from graphmem import SyncMemoryClient

REPORTS = 15
DIGESTS_A_ROUND = 0.1


class OverError(Exception):
    pass


class Load:
    def __init__(self, url: str, users: list[str], think: float) -> None:
        self._url, self._users, self._think = url, users, think
        self.over = threading.Event()
        self.times: list[float] = []
        self.errors: list[str] = []

    def client(self, number: int) -> None:
        chance, user_id = random.Random(number), self._users[number]

        def paced(name: str, /, **arguments: Any) -> Any:
            if self.over.wait(chance.uniform(0, 2 * self._think)):
                raise OverError
            started = time.perf_counter()
            result = call(name, **arguments)
            self.times.append(1000 * (time.perf_counter() - started))
            return result

        with by_rest(self._url) as call, suppress(OverError):
            while True:
                try:
                    for _ in range(chance.randrange(8)):
                        paced("search", query=question(chance), user_id=self._users[number - 1])
                    if chance.random() < DIGESTS_A_ROUND:
                        paced("digest", user_id=user_id)
                    everyday(paced, user_id, chance)
                except (RefusedError, httpx2.HTTPError) as error:
                    self.errors.append(repr(error))


def watch(load: Load, processes: list[psutil.Process], minutes: float) -> None:
    def cpu_seconds() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in [*processes, psutil.Process()])

    print("| Minute | REST, MB | Neo4j, MB | Requests | Errors | p50, ms | p99, ms | Cores |")
    print("|---" * 8 + "|")
    for report in range(1, REPORTS + 1):
        done, spent, seconds = len(load.times), cpu_seconds(), 60 * minutes / REPORTS
        time.sleep(seconds)
        rest, neo4j = (process.memory_info().rss / 1e6 for process in processes)
        p50, p99 = np.percentile(load.times[done:] or [np.nan], [50, 99])
        print(
            f"| {report * seconds / 60:.1f} | {rest:,.0f} | {neo4j:,.0f} | {len(load.times):,} "
            f"| {len(load.errors)} | {p50:,.0f} | {p99:,.0f} "
            f"| {(cpu_seconds() - spent) / seconds:.2f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--storage-dir", help="default: a temporary store")
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--memories", type=int, default=600, help="in each client's scope")
    parser.add_argument("--think", type=float, default=0, help="mean seconds between its requests")
    flags = parser.parse_args()
    users = [f"soak-{uuid.uuid4().hex}" for _ in range(flags.clients)]
    with store_folder(flags.storage_dir) as folder, SyncMemoryClient(storage_dir=folder) as client:
        Filler(client).fill(dict.fromkeys(users, flags.memories))
        neo4j = psutil.Process(client.engine.database.local.folder.running().pid)
        with (
            listening([*GRAPHMEM, "serve", f"--storage-dir={folder}"]) as (url, pid),
            ThreadPoolExecutor(flags.clients) as pool,
        ):
            load = Load(url, users, flags.think)
            clients = pool.map(load.client, range(flags.clients))
            try:
                watch(load, [psutil.Process(pid), neo4j], flags.minutes)
            finally:
                load.over.set()
            list(clients)
        for error, count in Counter(load.errors).most_common(20):
            print(f"{count} of {error}")
        breaches = [breach for user_id in users for breach in client.check(user_id)]
        print(*breaches, f"Errors: {len(load.errors)}. Breaches: {len(breaches)}", sep="\n")
        for user_id in users if flags.storage_dir else []:
            client.delete_bulk(user_id, confirm=True)
    raise SystemExit(bool(load.errors or breaches))


if __name__ == "__main__":
    main()
