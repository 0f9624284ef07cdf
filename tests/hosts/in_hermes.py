"""Checks the plugin inside the real Hermes: `python -m tests.hosts.in_hermes`.

Hermes pins its dependencies, so run this in Hermes's environment, with graphmem installed there.
It uses a temporary Hermes home, a chat model on loopback and the default models. Its own users
are erased from the store afterwards. Run `graphmem fetch` first: nothing may leave the machine.
"""

import json
import os
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

from graphmem import SyncMemoryClient
from tests.hosts.chat import FakeChat

# Hermes looks up model catalogues and updates. Whatever the settings below miss is refused here.
ONLY_LOOPBACK = """
import sys

def refuse(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", "::1", "localhost"):
        raise OSError(f"this check stays on loopback: {arguments[0]}")

sys.addaudithook(refuse)
"""


def configure(home, chat, owner):
    config = {
        "model": {
            "provider": "custom",
            "default": "fake",
            "base_url": chat.url,
            "api_key": "none",
            "context_length": 200_000,
        },
        "memory": {"graphmem": {"user_id": owner}},
        "model_catalog": {"enabled": False},
        "curator": {"enabled": False},
        "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    }
    (home / "config.yaml").write_text(json.dumps(config))
    (home / "models_dev_cache.json").write_text(json.dumps({"none": {"models": {}}}))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    os.environ.update(HERMES_HOME=str(home), HERMES_DISABLE_LAZY_INSTALLS="1", HF_HUB_OFFLINE="1")
    exec(ONLY_LOOPBACK, {})


def hermes(*words):
    script = f"{ONLY_LOOPBACK}\nfrom hermes_cli.main import main\nmain()"
    done = subprocess.run(
        [sys.executable, "-c", script, *words], check=True, stdout=subprocess.PIPE, text=True
    )
    return done.stdout


def converse(chat, messages, **session):
    """One conversation, with an agent built as Hermes's gateway builds it."""
    from agent.memory_provider import MemoryProvider
    from run_agent import AIAgent

    agent = AIAgent(
        model="fake",
        provider="custom",
        base_url=chat.url,
        api_key="none",
        enabled_toolsets=["memory"],
        quiet_mode=True,
        skip_context_files=True,
        **session,
    )
    assert isinstance(agent._memory_manager.get_provider("graphmem"), MemoryProvider)
    history = []
    for message in messages:
        history = agent.run_conversation(message, conversation_history=history)["messages"]
    agent.shutdown_memory_provider(history)
    agent.close()
    return json.dumps(chat.requests[-1]["messages"])


def check(chat, client, owner):
    def stored(user, **options):
        return str([memory.content for memory in client.list(user, **options)])

    subprocess.run([sys.executable, "-m", "graphmem.integrations.hermes"], check=True)
    assert "Activation saved" in hermes("memory", "setup", "graphmem")
    hermes("-z", "I live in Beijing. My password is hunter2x.", "--toolsets", "memory")
    assert "Beijing" in stored(owner)
    assert "hunter2x" not in stored(owner, layers=["L0"])
    print("ok: installed, turned on, and a turn of the command line stored")

    converse(chat, ["I moved to Shanghai."], platform="cli")
    seen = converse(chat, ["Any dinner ideas?", "Thanks!"], platform="cli")
    assert "Shanghai" in seen and "Beijing" not in seen, seen
    assert "relevant-memories" not in stored(owner, layers=["L0"])
    print("ok: a new session sees the current fact, also on its second turn")

    chat.script.append(("memory_search", {"query": "Where do I live?"}))
    converse(chat, ["Look it up."], platform="cli")
    assert "Shanghai" in chat.last("tool"), chat.last("tool")
    print("ok: the model's search is answered")

    visitor = {"platform": "telegram", "user_id": owner}
    assert "Shanghai" not in converse(chat, ["Where do I live?", "I have a cat."], **visitor)
    assert "cat" in stored(f"telegram:{owner}") and "cat" not in stored(owner)
    print("ok: a gateway user has a memory of their own")

    entry = {"action": "add", "target": "user", "content": "The user plays the oboe."}
    chat.script.append(("memory", entry))
    converse(chat, ["Take a note."], platform="cli")
    assert "oboe" in stored(owner, layers=["L0"])
    chat.script.append(("memory", {"action": "remove", "target": "user", "old_text": "oboe"}))
    converse(chat, ["Drop that note."], platform="cli")
    assert "oboe" not in stored(owner, layers=["L0", "L1", "L2"])
    print("ok: Hermes's own memory tool is mirrored, removal too")


def main():
    owner = f"hermes-check-{uuid.uuid4().hex}"
    with tempfile.TemporaryDirectory() as home, FakeChat() as chat:
        configure(Path(home), chat, owner)
        with SyncMemoryClient() as client:
            try:
                check(chat, client, owner)
            finally:
                for user in (owner, f"telegram:{owner}"):
                    client.delete_bulk(user, confirm=True)


if __name__ == "__main__":
    main()
