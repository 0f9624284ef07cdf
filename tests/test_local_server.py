"""The server that graphmem runs for a folder. Starts are slow, so each test follows one story."""

import json
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from graphmem import EmbedderMismatchError, Settings, StoreUnavailableError, SyncMemoryClient
from graphmem.serve.cli import main
from graphmem.store.database import Database
from graphmem.store.local.jars import LOCK, fetch_jars
from graphmem.store.local.state import ServerFolder
from graphmem.store.reembed import reembed
from tests.scripted import HashEmbedder, contents

COLD_START = """
import sys
from graphmem import SyncMemoryClient
from tests.scripted import HashEmbedder

with SyncMemoryClient(storage_dir=sys.argv[1], embed=HashEmbedder(), server_idle_seconds=4) as one:
    one.add_raw("Hello from one process.", user_id="ana")
    print(one.status().uri)
"""


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.2)
    return condition()


def fill_the_disk_and_free_it(client, server, monkeypatch):
    # Filling a disk takes privileges. Neo4j fails in the same way if no file may grow.
    server.rlimit(psutil.RLIMIT_FSIZE, (1, 1))
    say = partial(client.add_raw, "Hello again.", user_id="ana", request_id="again")
    with monkeypatch.context() as full:
        full.setattr("graphmem.store.local.server.ROOM_BYTES", 1 << 60)
        full.setattr("graphmem.store.database.RETRY_SECONDS", 0.01)
        for call in (say, client.status):
            with pytest.raises(StoreUnavailableError, match=r"disk .* is full"):
                call()
    say()


def test_one_private_server_is_shared_outlives_a_full_disk_and_is_stopped(folder, monkeypatch):
    command = [sys.executable, "-c", COLD_START, folder]
    starters = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    with SyncMemoryClient(
        storage_dir=folder, embed=HashEmbedder(), server_idle_seconds=4
    ) as client:
        assert {s.communicate()[0].decode().strip() for s in starters} == {client.status().uri}
        files = ServerFolder(folder)
        server = psutil.Process(files.running().pid)
        sockets = [c for c in server.net_connections() if c.status != "ESTABLISHED" and not c.raddr]
        assert [(c.laddr.ip.removeprefix("::ffff:"), c.status) for c in sockets] == [
            ("127.0.0.1", "LISTEN")
        ]
        assert files.password_file.stat().st_mode & 0o077 == files.home.stat().st_mode & 0o077 == 0
        assert files.password_file.read_text() not in " ".join(server.cmdline())

        fill_the_disk_and_free_it(client, server, monkeypatch)
        assert len(client.search("hello", "ana").hits) == 4
        time.sleep(5)
        assert files.running()
    assert eventually(lambda: not files.running())


def test_another_embedder_is_refused_until_a_resumable_reembed(folder, capsys, monkeypatch):
    assert main(["db", "start", "--storage-dir", str(folder), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["uri"].startswith("bolt://127.0.0.1:")
    with SyncMemoryClient(storage_dir=folder, embed=HashEmbedder()) as old:
        notes = [{"role": "user", "content": f"Note {n} on bees"} for n in range(9)]
        old.add_raw(
            messages=[*notes, {"role": "user", "content": "My dog hates storms."}], user_id="ana"
        )
        for other in (HashEmbedder("other"), None):
            with pytest.raises(EmbedderMismatchError, match="graphmem reembed"):
                SyncMemoryClient(storage_dir=folder, embed=other)

        monkeypatch.setattr("graphmem.store.reembed.BATCH", 4)
        wide, database = HashEmbedder("wide", 96), Database(Settings.load(storage_dir=folder))
        answers = iter([wide.embed] * 3)
        wide.embed = lambda texts: next(answers)(texts)
        with pytest.raises(Exception, match="failed"):
            reembed(database, wide)
        with pytest.raises(EmbedderMismatchError, match="not finished"):
            old.add_raw("Mixed in.", user_id="ana")
        assert reembed(database, HashEmbedder("wide", 96)) == 6
        database.close()

    assert main(["reembed", "--storage-dir", str(folder)]) == 0
    with SyncMemoryClient(storage_dir=folder) as new:
        assert contents(new.search("狗怕打雷", "ana", limit=1).hits) == ["My dog hates storms."]
    assert main(["db", "stop", "--storage-dir", str(folder)]) == 0
    assert "running: False" in capsys.readouterr().out


def test_a_damaged_jar_is_fetched_again_and_a_wrong_one_refused(tmp_path):
    line = next(line for line in LOCK.read_text().splitlines() if "jakarta.inject" in line)
    lock, mirror = tmp_path / "one.lock", Settings.load().maven_mirror
    lock.write_text(line)
    [jar] = fetch_jars(tmp_path, mirror, lock)
    whole = jar.read_bytes()
    jar.write_bytes(whole[:100])
    assert fetch_jars(tmp_path, mirror, lock)[0].read_bytes() == whole
    lock.write_text(line[:-8] + "0" * 8)
    with pytest.raises(StoreUnavailableError, match="checksum"):
        fetch_jars(tmp_path, mirror, lock)
