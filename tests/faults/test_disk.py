"""The disk under the local server fills up."""

import psutil
import pytest

from graphmem import StoreUnavailableError
from graphmem.store.local.state import ServerFolder
from tests.crashes import open_client, write


def test_a_full_disk_is_named_and_survived(folder, monkeypatch):
    with open_client(folder) as client, open_client(folder) as other:
        write(client, "ana", 0)
        files = ServerFolder(folder)
        files.pin.touch()
        # Filling a disk takes privileges. Neo4j fails in the same way if no file may grow.
        psutil.Process(files.running().pid).rlimit(psutil.RLIMIT_FSIZE, (1, 1))
        with monkeypatch.context() as full:
            full.setattr("graphmem.store.local.server.ROOM_BYTES", 1 << 60)
            for call in (lambda: write(client, "ana", 1), lambda: other.list("ana")):
                with pytest.raises(StoreUnavailableError, match=r"disk .* is full"):
                    call()
        write(client, "ana", 1)
        restarted = files.running()
        assert [len(head.evolution_chain) for head in other.list("ana")] == [2, 2]
        assert len(other.list("ana", layers=["L0"])) == 2
        assert other.search("Town0", "ana").hits[0].content == "My city is Town1."
        assert other.check("ana") == []
        assert files.running() == restarted and files.pin.exists()
