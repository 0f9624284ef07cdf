"""Kills a writer, or its server, in mid-write, and checks what is left. Seeded.

Every second time that the server dies, the writer is left to recover by itself.
"""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

from graphmem import SyncMemoryClient
from graphmem.store.local.state import ServerFolder
from tests.scripted import HashEmbedder, ScriptedExtractor, ScriptedJudge


def open_client(folder):
    providers = {
        "embed": HashEmbedder(),
        "extractor": ScriptedExtractor(),
        "judge": ScriptedJudge(),
    }
    return SyncMemoryClient(storage_dir=folder, **providers)


def write(client, user_id, number):
    """One plan with two overrides, so that half of it would show."""
    text = f"My city is Town{number}. My locker is {number}."
    result = client.add(text, user_id=user_id, request_id=str(number), memory_at=1e9 + number)
    assert not result.pending


def writes_from_now_on(writer):
    """Its lines, until it has acknowledged two more writes: the first may be committed already."""
    now, later = time.time(), 0
    while later < 2:
        line = writer.stdout.readline()
        assert line, "the writer did not outlive its server"
        later += float(line.split()[1]) > now
        yield line


def crash_once(client, folder, user_id, rng, *, server, outlived):
    command = [sys.executable, "-m", __name__, folder, user_id]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[1]) as writer:
        acknowledged = [writer.stdout.readline()]
        time.sleep(rng.uniform(0, 0.15))
        if server:
            os.kill(ServerFolder(Path(folder)).running().pid, signal.SIGKILL)
        if outlived:
            acknowledged += writes_from_now_on(writer)
        writer.kill()
        acknowledged += writer.stdout.readlines()
    last = int(acknowledged[-1].split()[0])

    def history():
        return [[m.content for m in head.evolution_chain] for head in client.list(user_id)]

    lockers, cities = history()
    assert last + 1 <= len(cities) == len(lockers) <= last + 2, "a write was lost or half applied"
    for number in (last, last + 1):
        write(client, user_id, number)
    assert history()[1] == [f"My city is Town{n}." for n in range(last + 1, -1, -1)]
    assert len(client.list(user_id, layers=["L0"])) == last + 2, "a retry stored a turn twice"
    assert client.check(user_id) == []


def crash(folder, rounds, server_every):
    rng = random.Random(0)
    with open_client(folder) as client:
        for number in range(1, rounds + 1):
            server = number % server_every == 0
            outlived = server and number // server_every % 2 == 1
            crash_once(client, folder, f"round-{number}", rng, server=server, outlived=outlived)
        return len(client.list_scopes())


if __name__ == "__main__":
    with open_client(sys.argv[1]) as writing:
        for count in range(10_000):
            write(writing, sys.argv[2], count)
            print(count, time.time(), flush=True)
