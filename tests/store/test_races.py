"""What happens between two steps of one call."""

import subprocess
import sys

import pytest

from graphmem.recall import load
from graphmem.write import shortlist
from tests.scripted import contents

FORKING = """
import multiprocessing, sys
from graphmem import SyncMemoryClient

def use():
    with SyncMemoryClient() as client:
        client.add_raw(messages=[{"role": "user", "content": "Bees."}] * 2, user_id=sys.argv[1])
        assert client.search("bees", sys.argv[1]).hits

use()
child = multiprocessing.get_context("fork").Process(target=use, daemon=True)
child.start()
child.join(60)
sys.exit(child.exitcode != 0)
"""


def test_a_forked_child_can_add_and_search(environment, user):
    assert subprocess.run([sys.executable, "-c", FORKING, user], env=environment).returncode == 0


def test_an_add_survives_the_erasure_of_its_target(scripted, user, monkeypatch):
    doomed, real = scripted.add("My city is Oslo.", user_id=user).memories, shortlist.load_versions

    def erase_first(*arguments):
        while doomed:
            scripted.erase(doomed.pop().memory_id)
        return real(*arguments)

    monkeypatch.setattr(shortlist, "load_versions", erase_first)
    [made] = scripted.add("My city is Graz.", user_id=user).memories
    assert contents(made.evolution_chain) == ["My city is Graz."]


def superseded(rows):
    rows[0][4] = "superseded"


def erased(rows):
    rows[0][4] = None


def closed(rows):
    window = rows[0][13]
    window[1] = window[0]


@pytest.mark.parametrize("half_landed", [superseded, erased, closed, list.clear])
def test_a_memory_read_in_mid_commit_is_read_again(scripted, user, monkeypatch, half_landed):
    [oslo] = scripted.add("My city is Oslo.", user_id=user).memories
    real, tears = load._load, []

    def tearing(run, *arguments):
        def read(name, /, **parameters):
            [found] = run(name, **parameters)
            if tears:
                tears.pop()(found["rows"])
            return [found]

        return real(read, *arguments)

    monkeypatch.setattr(load, "_load", tearing)
    for read in (
        lambda: scripted.search("city", user).hits[0],
        lambda: scripted.get(oslo.memory_id),
    ):
        tears.append(half_landed)
        assert read().status == "current"
        assert not tears
