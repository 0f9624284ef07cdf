import json
import os
import subprocess
import time
import uuid
from datetime import UTC, datetime

import pytest

from graphmem.integrations.warm.installing import script
from tests.conftest import keep_state_in
from tests.transfer.conftest import coding  # noqa: F401


@pytest.fixture(autouse=True)
def private_state(tmp_path, monkeypatch):
    keep_state_in(tmp_path / "state", monkeypatch)
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    monkeypatch.setattr("graphmem.integrations.claude_code.transcript._LAG_SECONDS", 0)


class Session:
    """Writes a transcript as Claude Code does, and makes the events that go with it."""

    def __init__(self, folder):
        self.id, self.path = str(uuid.uuid4()), folder / "transcript.jsonl"

    def line(self, role, content, **more):
        record = {"type": role, "uuid": str(uuid.uuid4()), "sessionId": self.id}
        record |= {"timestamp": datetime.now(UTC).isoformat(), "gitBranch": "main"}
        return json.dumps(record | {"message": {"role": role, "content": content}} | more) + "\n"

    def write(self, text):
        with self.path.open("a") as file:
            file.write(text)

    def say(self, role, content, **more):
        self.write(self.line(role, content, **more))

    def event(self, name, **more):
        common = {"session_id": self.id, "transcript_path": str(self.path), "cwd": "/src/shop"}
        return common | {"hook_event_name": name} | more


@pytest.fixture
def session(tmp_path):
    return Session(tmp_path)


def turns(client, user):
    stored = client.list(user, layers=["L0"], include_history=True)
    return [memory.content for memory in stored][::-1]


def run_hook(*words, event=None, variables=None):
    return subprocess.run(
        [script("graphmem-hook"), *words],
        input=event if isinstance(event, str) else json.dumps(event),
        env=os.environ | (variables or {}),
        capture_output=True,
        text=True,
    )


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
