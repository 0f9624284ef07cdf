"""Runs the manual's `graphmem` and `curl` lines. Every store that they name is one small one."""

import json
import re
import shlex
import subprocess
import webbrowser
import zipfile
from pathlib import Path

import pytest

from benchmarks.callers import GRAPHMEM, listening
from graphmem import Settings
from graphmem.serve.cli import build_parser, main
from graphmem.store.local.server import LocalServer
from tests.transfer.test_histories import CHATGPT, line

PAGES = sorted((Path(__file__).parents[1] / "docs").glob("*.md"))
BLOCK = re.compile(r"^```sh\n(.*?)^```", re.MULTILINE | re.DOTALL)
STORE_OR_REST = re.compile(r"^GRAPHMEM_\w+=\S+ | --(?:storage-dir|uri) \S+| && .*")
# These wait, stop the store or fetch another model. Each has tests of its own.
ONLY_PARSED = ("serve", "db", "reembed")


def lines_of(program):
    blocks = (block for page in PAGES for block in BLOCK.findall(page.read_text("utf-8")))
    lines = (STORE_OR_REST.sub("", text) for block in blocks for text in block.splitlines())
    return [shlex.split(text, comments=True) for text in lines if text.startswith(f"{program} ")]


def expanded(word):
    """As a shell would, if the current folder were the home folder."""
    return map(str, Path().glob(word[2:])) if word.startswith("~/") else [word]


@pytest.fixture
def a_users_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with zipfile.ZipFile("chatgpt-export.zip", "w") as archive:
        archive.writestr("conversations.json", json.dumps(CHATGPT))
    (project := tmp_path / ".claude/projects/shop").mkdir(parents=True)
    (project / "one.jsonl").write_text(json.dumps(line(1, "user", "I use tabs.")))


def test_the_commands_run(a_users_files, tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHMEM_STORAGE_DIR", str(tmp_path / "memory"))
    monkeypatch.setenv("GRAPHMEM_USER_ID", "ana")
    monkeypatch.setattr(webbrowser, "open", lambda address: True)
    commands = lines_of("graphmem")
    assert len(commands) > 20
    try:
        for user_id in ("ada", "alice"):
            assert main(["add", "--content", "I keep bees.", "--user-id", user_id]) == 0
        for _, *words in commands:
            if words[0] in ONLY_PARSED:
                build_parser(words).parse_args(words)
            else:
                assert main([path for word in words for path in expanded(word)]) == 0, words
    finally:
        LocalServer(Settings.load()).stop()


@pytest.mark.tools
def test_the_requests_are_answered(environment, monkeypatch, user):
    for name in ("GRAPHMEM_URI", "GRAPHMEM_PASSWORD"):
        monkeypatch.setenv(name, environment[name])
    monkeypatch.setenv("GRAPHMEM_DEFAULT_APP_ID", user)
    requests = lines_of("curl")
    assert len(requests) > 3
    with listening([*GRAPHMEM, "serve"]) as (url, _):
        for words in requests:
            aimed = [word.replace("localhost:8000", url) for word in words]
            answer = subprocess.run([*aimed, "--fail"], capture_output=True, check=True).stdout
            assert json.loads(answer)
