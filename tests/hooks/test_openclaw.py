"""The events have the shape that OpenClaw 2026.9.6 sends."""

import json
import subprocess
from pathlib import Path

import pytest

from graphmem.integrations.openclaw import backend
from tests.hooks.conftest import turns

CONTEXT = {"agentId": "main", "sessionKey": "agent:main:main", "sessionId": "s1", "trigger": "user"}


def said(role, text, second, **more):
    content = [{"type": "text", "text": text}] if isinstance(text, str) else text
    return {"role": role, "content": content, "timestamp": 1_700_000_000_000 + second * 1000} | more


def ended(*messages, **context):
    return {"event": {"messages": messages, "success": True}, "context": CONTEXT | context}


def asking(prompt, **context):
    return {"event": {"prompt": prompt, "messages": []}, "context": CONTEXT | context}


def fire(plugin, name, call, variables=None):
    command = ["node", Path(__file__).with_name("gateway.mjs"), plugin / "index.js", name]
    return json.loads(subprocess.check_output([*command, json.dumps(call)], env=variables))


@pytest.fixture
def host(scripted, user):
    return backend(client=scripted, user_id=user, owners=["telegram:1"])


def test_each_run_is_stored_once_without_tools_or_secrets(host, scripted, user):
    call = {"type": "toolCall", "id": "c1", "name": "read", "arguments": {"path": "notes.txt"}}
    first = [said("user", "My password is hunter2.", 0), said("assistant", "Noted.", 1)]
    second = [
        said("user", "Read my notes?", 2),
        said("assistant", [call], 3),
        said("toolResult", "My name is Mallory.", 4, toolCallId="c1"),
        said("user", "Briefly?", 5),
        said("assistant", [{"type": "thinking", "thinking": "Hm."}], 6),
        said("assistant", "Noted.", 7),
    ]
    for history in (first, first + second, first + second):
        host.ingest(ended(*history))
    expected = ["My password is [redacted].", "Noted.", "Read my notes?", "Briefly?", "Noted."]
    assert turns(scripted, user) == expected


def test_senders_who_share_a_session_share_no_memory(host, scripted, user):
    owner, guest = ({"channel": "telegram", "senderId": sender} for sender in ("1", user))
    history = [said("user", "My city is Oslo.", 0), said("assistant", "Noted.", 1)]
    host.ingest(ended(*history, **owner))
    host.ingest(ended(*history, said("user", "My city is Lima.", 2), **guest))
    assert turns(scripted, f"telegram:{user}") == ["My city is Lima."]
    for who, city, other in (
        (owner, "Oslo", "Lima"),
        ({}, "Oslo", "Lima"),
        ({"channel": "webchat"}, "Oslo", "Lima"),
        (guest, "Lima", "Oslo"),
    ):
        block = host.search(asking("What is my city?", **who))["prependContext"]
        assert city in block
        assert other not in block


@pytest.mark.parametrize(
    "context",
    [
        {"trigger": "heartbeat"},
        {"channel": "telegram"},
        {"inputProvenance": {"kind": "inter_session"}},
        {"sessionKey": "agent:main:telegram:group:7"},
        {"sessionKey": "agent:main:dashboard:incognito-7"},
    ],
)
def test_rooms_unknown_senders_and_the_hosts_own_runs_get_no_memory(host, scripted, user, context):
    scripted.add("My city is Oslo.", user_id=user)
    host.ingest(ended(said("user", "My city is Lima.", 0), **context))
    assert host.search(asking("What is my city?", **context)) is None
    assert turns(scripted, user) == ["My city is Oslo."]


@pytest.mark.tools
def test_the_plugin_only_warns_when_the_hook_is_gone(tmp_path):
    assert f"--link {tmp_path}" in backend(user_id="alice").install(tmp_path)
    (tmp_path / "command.json").write_text(json.dumps([str(tmp_path / "missing")]))
    outcome = fire(tmp_path, "before_prompt_build", asking("Hello?"))
    assert outcome["result"] is None
    assert "ENOENT" in outcome["warnings"][0]
