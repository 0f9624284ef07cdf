import json

import pytest

from graphmem.serve.cli import main


@pytest.fixture
def run(environment, monkeypatch, capsys, user):
    for name in ("GRAPHMEM_URI", "GRAPHMEM_PASSWORD"):
        monkeypatch.setenv(name, environment[name])
    monkeypatch.setenv("GRAPHMEM_USER_ID", user)

    def run(*words, status=0):
        assert main(words) == status
        output = capsys.readouterr()
        return json.loads(output.out) if "--json" in words else output.out + output.err

    return run


def test_a_memorys_life(run):
    added = run("add", "--content", "I live in Oslo.", "--memory-at", "1700000000", "--json")
    old = added["memories"][0]["memory_id"]
    new = run("update", old, "--content", "I live in Graz.", "--json")["memory_id"]
    assert "superseded, 2023-11-14 to" in run("search", "Where do I live?", "--app-id", "default")
    assert "OVERRIDE" in run("explain", new)
    assert [m["memory_id"] for m in run("history", old, "--json")] == [new, old]
    assert len(run("list", "--include-history", "--json")["memories"]) == 2
    run("undo", run("delete", new, "--json")["verdict_id"])
    assert "Graz" in run("profile")
    assert "confirm" in run("delete-scope", status=1)
    assert run("delete-scope", "--confirm", "--json") == {"deleted": 4}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_messages_from_a_file(run, tmp_path, encoding):
    path = tmp_path / "chat.json"
    path.write_text('[{"role": "user", "content": "我养了猫\\u001b[2J"}]', encoding=encoding)
    run("add-raw", "--messages-file", str(path))
    shown = run("search-conversation", "猫")
    assert "我养了猫" in shown
    assert "\x1b" not in shown


def test_errors_are_short_and_have_a_code(run):
    assert run("get", "nope", "--json", status=1)["error_code"] == "not_found"
    assert "not valid JSON" in run("add", "--messages-json", "[{", status=1)
