"""The command as hosts run it, with the real models behind it."""

import http.client
import json
import os
import subprocess
import sys

import psutil
import pytest

from graphmem.client.captures import destination
from graphmem.integrations import claude_code, openclaw
from tests.hooks.conftest import run_hook, turns, wait_until
from tests.hooks.test_openclaw import asking, ended, fire, said


@pytest.fixture
def folder(environment, monkeypatch, user):
    for name in ("GRAPHMEM_URI", "GRAPHMEM_PASSWORD"):
        monkeypatch.setenv(name, environment[name])
    monkeypatch.setenv("GRAPHMEM_USER_ID", user)
    yield claude_code.backend().folder
    run_hook("stop")


def address_in(folder):
    """However long ago a busy process last touched it."""
    return json.loads(folder.address_file.read_bytes())


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.tools
def test_turns_outlive_a_failed_start_and_both_hosts_share_a_process(
    folder, scripted, session, tmp_path, user
):
    session.say("user", "I live in Oslo. My password is hunter2.")
    session.say("assistant", "Noted.")
    ask = session.event("UserPromptSubmit", prompt="Where do I live?")
    wrong = {"GRAPHMEM_MISSPELT_PASSWORD": "x"}
    failed = run_hook("search", "--wait=180", event=ask, variables=wrong)
    assert (failed.returncode, failed.stdout) == (0, "")
    assert "unknown setting" in run_hook("status").stdout
    stop = run_hook("ingest", event=session.event("Stop"), variables=wrong)
    assert (stop.returncode, stop.stdout) == (0, "")
    [queued] = folder.queued()
    assert "hunter2" not in queued.read_text()

    for _ in range(2):
        assert run_hook("search", event=session.event("SessionStart")).stdout == ""
    wait_until(lambda: not folder.queued())
    assert turns(scripted, user) == ["I live in Oslo. My password is [redacted].", "Noted."]
    answer = json.loads(run_hook("search", "--wait=180", event=ask).stdout)
    assert "Oslo" in answer["hookSpecificOutput"]["additionalContext"]

    address = address_in(folder)
    assert folder.address_file.stat().st_mode & 0o077 == folder.path.stat().st_mode & 0o077 == 0
    stranger = http.client.HTTPConnection("127.0.0.1", address["port"])
    stranger.request("GET", f"/v1/memories/?user_id={user}")
    assert stranger.getresponse().status in (401, 403)
    stranger.close()

    openclaw.backend(wait=180).install(tmp_path)
    fire(tmp_path, "agent_end", ended(said("user", "I have a cat called Miso.", 0)))
    wait_until(lambda: not folder.queued())
    outcome = fire(tmp_path, "before_prompt_build", asking("What is my cat called?"))
    assert "Miso" in outcome["result"]["prependContext"]
    assert address_in(folder) == address


def test_the_first_prompt_waits_for_a_cold_start_and_idleness_ends_it(folder, scripted, user):
    scripted.add("I live in Oslo.", user_id=user)
    folder.address_file.write_text("left by a process that was killed")
    os.utime(folder.address_file, (0, 0))
    done = run_hook("search", "--wait=180", event={"prompt": "Where do I live?"})
    assert "Oslo" in done.stdout
    assert folder.destination() == destination(scripted.settings)
    pid = address_in(folder)["pid"]
    os.utime(folder.last_use, (0, 0))
    wait_until(lambda: has_ended(pid))
    assert not folder.address_file.exists()


@pytest.mark.parametrize("action", ["search", "ingest"])
@pytest.mark.parametrize("stdin", ["", "[]", '{"prompt": 7}'])
def test_bad_input_blocks_nothing(action, stdin):
    done = run_hook(action, event=stdin)
    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr.startswith("graphmem-hook: ")


def test_bad_usage_does_not_exit_with_two():
    assert run_hook("search", "--limit=many").returncode == 1
    assert "needs --host openclaw" in run_hook("status", "--owner=telegram:1").stderr


def test_the_hook_imports_nothing_heavy():
    code = "import sys, graphmem.integrations.claude_code.hook; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"neo4j", "numpy", "attrs", "asyncio", "graphmem.settings"} & set(loaded)
