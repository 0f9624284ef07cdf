import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from graphmem.serve.cli import main
from tests.scripted import contents

FLOORS = [
    {"role": "user", "content": f"My floor is {floor}.", "at": f"2024-01-0{floor}"}
    for floor in range(1, 8)
]


def killed(environment, *arguments):
    command = [sys.executable, "-m", "tests.transfer.killed", *map(str, arguments)]
    done = subprocess.run(command, env=environment, cwd=Path(__file__).parents[2], timeout=300)
    return done.returncode == -signal.SIGKILL


def test_a_killed_import_resumes(scripted, environment, user, write):
    path = write(FLOORS)
    assert killed(environment, path, user, "write/plan", 2)  # stored, and not yet judged
    result = scripted.import_file(path, user)
    assert (result.added, result.already_stored, result.pending) == (3, 4, 0)
    said = [message["content"] for message in reversed(FLOORS)]
    [floor] = scripted.profile(user)
    assert contents(floor.evolution_chain) == contents(scripted.list(user, layers=["L0"])) == said


def test_a_killed_restore_resumes(scripted, environment, user, graph, tmp_path):
    scripted.add(messages=FLOORS, user_id=user)
    before, saved = graph(user), scripted.export(tmp_path / "backup.jsonl", user)
    scripted.delete_bulk(user, confirm=True)
    assert killed(environment, saved.path, user, "write/vectors", 3)  # inside a transaction
    assert 0 < scripted.import_file(saved.path).added < saved.memories
    assert graph(user) == before


@pytest.fixture
def run(environment, monkeypatch, capsys):
    for name in ("GRAPHMEM_URI", "GRAPHMEM_PASSWORD"):
        monkeypatch.setenv(name, environment[name])

    def command(*words):
        code = main([*map(str, words), "--json"])
        return code, json.loads(capsys.readouterr().out)

    return command


def test_the_commands(run, client, user, write, tmp_path, monkeypatch):
    hello = write([{"role": "assistant", "content": "Hello."}])
    bye = write([{"role": "assistant", "content": "Bye."}], "bye.json")
    code, refusal = run("import", hello)
    assert code == 1 and "--user-id" in refusal["error_message"]
    monkeypatch.setenv("GRAPHMEM_USER_ID", user)
    assert [result["added"] for result in run("import", hello, bye)[1]] == [1, 1]

    monkeypatch.setenv("GRAPHMEM_USER_ID", "somebody-else")
    path = tmp_path / "backup.jsonl"
    saved = {"path": str(path), "scopes": 1, "memories": 2}
    assert run("export", path, "--user-id", user) == (0, saved)
    client.delete_bulk(user, confirm=True)
    assert run("import", path)[1]["added"] == 2
