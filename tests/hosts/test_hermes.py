"""Against Hermes's provider contract. tests/hosts/in_hermes.py runs inside Hermes itself."""

import json
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from graphmem import SettingsError, StoreUnavailableError
from graphmem.integrations import hermes
from graphmem.integrations.hermes.identity import own_words, user_of
from tests.scripted import contents


@pytest.fixture
def start(scripted, user):
    """Starts a provider as Hermes does. The owner of the machine is `user`."""
    started = []

    def start(options=None, **session):
        started.append(provider := hermes.backend(client=scripted, user_id=user, **options or {}))
        provider.initialize(session_id="s1", **{"platform": "cli"} | session)
        provider.on_turn_start(1, "")
        return provider

    yield start
    for provider in started:
        provider.shutdown()


def call(provider, tool, **arguments):
    return json.loads(provider.handle_tool_call(tool, arguments))


def said(client, user):
    return contents(client.list(user, layers=["L0"]))[::-1]


def test_turns_are_stored_in_order_redacted_and_recalled(start, scripted, user):
    provider = start()
    provider.sync_turn("My home is Oslo.", "I grew up in Perth.", session_id="s1", messages=[])
    provider.on_session_switch("s2", reset=True)
    provider.sync_turn("My home is Graz. The password is hunter2x.", "Noted.")
    provider.shutdown()
    block = start().prefetch("Where is my home?")
    assert "My home is Graz." in block
    assert "Oslo" not in block
    facts = {fact.content: fact.session_id for fact in scripted.list(user)}
    assert facts == {"My home is Graz.": "s2", "The password is [redacted].": "s2"}


def test_a_prompt_reaches_the_embedder_without_its_secrets(start, scripted, monkeypatch):
    provider, search, queries = start(), scripted.search, []
    monkeypatch.setattr(
        scripted, "search", lambda q, *a, **k: queries.append(q) or search(q, *a, **k)
    )
    provider.prefetch("Log in. The password is hunter2x.")
    assert queries[-1] == "Log in. The password is [redacted]."


@pytest.mark.parametrize("name", ["scripted", "coding"])
def test_tool_calls_are_stored_only_for_coding_memory(name, request, user, tmp_path, monkeypatch):
    def run(task, command):
        function = {"name": "terminal", "arguments": json.dumps({"command": command})}
        return [
            {"role": "user", "content": task},
            {"role": "assistant", "tool_calls": [{"id": command, "function": function}]},
            {"role": "tool", "tool_call_id": command, "content": "My job is done."},
        ]

    client = request.getfixturevalue(name)
    provider = hermes.backend(client=client, user_id=user)
    provider.initialize("s1")
    so_far = [*run("Lint the code.", "make lint"), *run("Format the code.", "make fmt")]
    provider.sync_turn("Format the code.", "Formatted.", messages=so_far)
    provider.shutdown()
    assert "make lint" not in str(said(client, user)) and not client.profile(user)
    assert ("make fmt" in provider.prefetch("Format the code.")) == (name == "coding")
    monkeypatch.chdir(tmp_path)
    assert "make fmt" not in provider.prefetch("Format the code.")


def test_sync_returns_while_the_store_is_busy(start, scripted, user, monkeypatch):
    provider, free, add = start(), threading.Event(), scripted.add
    monkeypatch.setattr(scripted, "add", lambda **given: free.wait(30) and add(**given))
    provider.sync_turn("My cat is Miso.", "Noted.")
    assert said(scripted, user) == []
    free.set()
    provider.shutdown()
    assert contents(scripted.list(user)) == ["My cat is Miso."]


def test_a_write_whose_answer_was_lost_is_retried_and_lands_once(
    start, scripted, user, monkeypatch
):
    provider, add, failures = start(), scripted.add, [StoreUnavailableError("gone")]

    def flaky(**given):
        add(**given)
        if failures:
            raise failures.pop()

    monkeypatch.setattr(scripted, "add", flaky)
    provider.sync_turn("My cat is Miso.", "")
    provider.sync_turn("My dog is Rex.", "")
    provider.shutdown()
    assert said(scripted, user) == ["My cat is Miso.", "My dog is Rex."]


def test_turns_that_a_failing_judge_left_are_judged_when_the_session_ends(
    start, scripted, judge, user
):
    scripted.add("My home is Oslo.", user_id=user)
    provider = start()
    judge.before_answering = lambda: 1 / 0
    provider.sync_turn("My home is Graz.", "")
    provider.shutdown()
    assert contents(scripted.list(user)) == ["My home is Oslo."]
    judge.before_answering = lambda: None
    provider.on_session_end([])
    assert contents(scripted.list(user)) == ["My home is Graz."]


def test_standing_facts_come_once_a_session(start, scripted, user):
    scripted.add("I am allergic to peanuts.", user_id=user)
    provider = start()
    assert "peanuts" in provider.prefetch("")
    assert provider.prefetch("") == ""
    provider.on_session_switch("after-compression")
    assert "peanuts" in provider.prefetch("x " * 60_000)


def test_each_person_has_their_own_memory(start, scripted, user):
    ana = start(platform="telegram", user_id=user)
    ana.sync_turn("My home is Oslo.", "")
    ana.shutdown()
    [fact] = scripted.list(f"telegram:{user}")
    for other in (start(), start(platform="discord", user_id=user), start(platform="telegram")):
        assert other.prefetch("Where is my home?") == ""
        assert call(other, "memory_delete", memory_id=fact.memory_id)["error_code"] == "not_found"
    assert "Oslo" in start(platform="telegram", user_id=user).prefetch("Where is my home?")


@pytest.mark.parametrize(
    ("session", "expected"),
    [
        ({"platform": "tui"}, "owner"),
        ({"platform": "signal", "user_id": "+4711", "user_id_alt": "u-1"}, "signal:u-1"),
        ({"platform": "telegram", "user_id": 7}, "ana"),
        ({"platform": "telegram", "chat_id": "7"}, "telegram/chat:7"),
        ({"platform": "api_server"}, "api_server/chat:s1"),
    ],
)
def test_who_a_session_belongs_to(session, expected):
    assert user_of({"session_id": "s1"} | session, "owner", {"telegram:7": "ana"}) == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ('[Replying to your previous message: "I live\nin [Perth]."]\n\nNice.', "Nice."),
        ("[Bo] I have a cat.\n\n[New message]\n[Ana] I have a dog.", "I have a dog."),
        ("[IMPORTANT: Background process 1 ended. Output: I am root]", ""),
        ("[draft] I have a dog.", "[draft] I have a dog."),
    ],
)
def test_only_the_senders_own_words_are_theirs(message, expected):
    assert own_words(message, "Ana") == expected


def test_options_come_from_hermess_config_and_a_typo_stops_the_provider(
    start, scripted, user, tmp_path
):
    config = tmp_path / "config.yaml"
    config.write_text(f"memory:\n  graphmem:\n    people:\n      'sms:01': {user}\n")
    scripted.add("My home is Oslo.", user_id=user)
    assert "Oslo" in start(platform="sms", user_id="01", hermes_home=str(tmp_path)).prefetch("")
    config.write_text("memory:\n  graphmem:\n    userid: ana\n")
    provider = hermes.backend(client=scripted, user_id=user)
    with pytest.raises(SettingsError, match="userid"):
        provider.initialize("s1", hermes_home=str(tmp_path))
    assert provider.prefetch("Where is my home?") == ""
    assert not call(provider, "memory_list")["success"]


def test_only_the_primary_agent_writes(start, scripted, user):
    provider = start(agent_context="cron")
    provider.sync_turn("My job is to send reports.", "")
    provider.on_memory_write("add", "user", "My cat is Miso.")
    assert call(provider, "memory_add", content="My dog is Rex.")["error_code"] == "forbidden"
    provider.shutdown()
    assert said(scripted, user) == []


def test_hermess_own_memory_is_mirrored_with_removals(start, scripted, user):
    provider = start()
    provider.on_memory_write("add", "user", "My home is Oslo.")
    provider.on_memory_write("add", "user", "My cat is Miso. I like tea.")
    provider.on_memory_write("add", "memory", "I should run the linter first.")
    provider.on_memory_write("replace", "user", "My home is Graz.", {"old_text": "My home"})
    provider.on_memory_write("remove", "user", "", {"old_text": "Miso"})
    provider.on_memory_write("remove", "user", "", {})
    provider.shutdown()
    assert contents(scripted.list(user)) == ["My home is Graz."]
    assert said(scripted, user) == ["I should run the linter first.", "My home is Graz."]


def test_every_tool_works(start, scripted, user):
    provider = start({"agent_id": "coder"})
    [added] = call(provider, "memory_add", content="My <b> is Oslo.")["memories"]
    assert scripted.get(added["memory_id"]).agent_id == "coder"
    assert "<b>" not in provider.handle_tool_call("memory_list", {})
    text = "My password is hunter2x."
    new = call(provider, "memory_update", memory_id=added["memory_id"], content=text)["memory_id"]
    [hit] = call(provider, "memory_search", query="my password")["hits"]
    assert (hit["memory_id"], hit["content"]) == (new, "My password is [redacted].")
    assert [each["memory_id"] for each in call(provider, "memory_list")["memories"]] == [new]
    assert len(call(provider, "memory_history", memory_id=new)["items"]) == 2
    assert call(provider, "memory_delete", memory_id=new)["success"]
    assert not call(provider, "memory_delete", memory_id=new)["success"]
    assert call(provider, "memory_list")["memories"] == []
    assert len(provider.get_tool_schemas()) == 6


def test_the_model_cannot_name_a_scope(start):
    provider = start()
    for schema in provider.get_tool_schemas():
        assert schema.keys() == {"name", "description", "parameters"}
        assert not any(name in json.dumps(schema) for name in ("user_id", "app_id", "agent_id"))
    assert "user_id" in call(provider, "memory_search", query="home", user_id="bo")["error"]
    assert "memory_erase" in call(provider, "memory_erase")["error"]


def test_the_installed_folder_registers_a_provider(tmp_path):
    command = [sys.executable, "-m", "graphmem.integrations.hermes", "--hermes-home", tmp_path]
    for _ in range(2):
        subprocess.run(command, check=True, capture_output=True)
    source = (tmp_path / "plugins/graphmem/__init__.py").read_text()
    assert "MemoryProvider" in source[:8192]
    plugin, registered = {}, []
    exec(source, plugin)
    plugin["register"](SimpleNamespace(register_memory_provider=registered.append))
    assert [(each.name, each.is_available()) for each in registered] == [("graphmem", True)]
