"""Inside the real agentica, with a chat model on loopback."""

import asyncio
import json
import os
import sys
from importlib import import_module

import pytest

from graphmem import GraphMemError, InvalidInputError, MemoryClient
from graphmem.integrations.agentica import AgenticaMemory, get_agentica_memory_backend
from tests.hosts.chat import FakeChat
from tests.scripted import ScriptedExtractor, ScriptedJudge, contents


@pytest.fixture(scope="module")
def agentica(tmp_path_factory):
    """With a home of its own, no tracing, and no download of a tokenizer."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AGENTICA_HOME", str(tmp_path_factory.mktemp("agentica")))
        patch.setenv("PYTHON_DOTENV_DISABLED", "1")
        for name in [name for name in os.environ if name.startswith("LANGFUSE_")]:
            patch.delenv(name)
        tokens = import_module("agentica.utils.tokens")
        patch.setattr(tokens, "_get_tiktoken_encoding", lambda model: None)
        yield import_module("agentica")


@pytest.fixture
def chat():
    with FakeChat() as chat:
        yield chat


@pytest.fixture
def workspace(agentica, scripted, user, tmp_path):
    return get_agentica_memory_backend(user_id=user, client=scripted, workspace_dir=tmp_path)


@pytest.fixture
def agent_of(agentica, chat, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def build(workspace, **options):
        model = agentica.OpenAIChat(id="fake", base_url=chat.url, api_key="none")
        return agentica.Agent(
            model=model, workspace=workspace, enable_long_term_memory=True, **options
        )

    return build


def said(client, user):
    client.flush()
    return contents(client.list(user, layers=["L0"]))[::-1]


def test_alone_it_saves_and_the_prompt_shows_only_what_is_current(
    agent_of, workspace, chat, scripted, user
):
    agent = agent_of(workspace)
    for city in ("Oslo", "Graz"):
        entry = {"title": "home", "content": f"My home is {city}.", "memory_type": "user"}
        chat.script.append(("save_memory", entry))
        agent.run_sync("Remember where I live.")
    agent.run_sync("Any dinner ideas?")
    assert "My home is Graz." in chat.last("system")
    assert "Oslo" not in chat.last("system")
    assert contents(scripted.list(user)) == ["My home is Graz."]
    assert not any("Graz" in path.read_text() for path in workspace.path.rglob("*.md"))


def test_alone_it_recalls_for_the_first_message(agent_of, workspace, chat, scripted, user):
    scripted.add("The boiler code is 4471.", user_id=user)
    agent_of(workspace).run_sync("What is the boiler code?")
    assert "4471" in chat.last("system")


@pytest.mark.parametrize("own_tool", [False, True])
def test_search_memory_finds_the_current_version(
    agent_of, workspace, chat, scripted, user, own_tool
):
    scripted.add("My home is Oslo. The roof <b>leaks</b>.", user_id=user)
    scripted.add("My home is Graz.", user_id=user)
    scripted.add("My home is Lima.", user_id=f"{user}-other")
    chat.script.append(("search_memory", {"query": "Where is my home?"}))
    agent_of(workspace, tools=[workspace.tool] if own_tool else None).run_sync("Hello")
    found = chat.last("tool")
    assert found.count("My home is Graz.") == 1
    assert "no authority" in found
    assert not any(text in found for text in ("Oslo", "Lima", "<b>"))


def test_our_tool_looks_back_in_time_and_offers_no_user(agent_of, workspace, chat, scripted, user):
    scripted.add("My home is Oslo.", user_id=user, memory_at="2021-01-01")
    scripted.add("My home is Graz.", user_id=user, memory_at="2024-01-01")
    chat.script.append(("search_memory", {"query": "my home", "as_of": "2022-01-01"}))
    agent_of(workspace, tools=[workspace.tool]).clone().run_sync("Hello")
    assert "Oslo" in chat.last("tool")
    assert "user_id" not in json.dumps(chat.requests[-1]["tools"])


@pytest.mark.parametrize("auto_archive", [False, True])
def test_hooks_recall_on_every_turn_and_store_each_once(
    agent_of, workspace, chat, scripted, user, auto_archive
):
    config = import_module("agentica.agent.config").WorkspaceMemoryConfig(auto_archive=auto_archive)
    agent = agent_of(workspace, long_term_memory_config=config)
    chat.script.append("I grew up in Perth.")
    agent.run_sync("The boiler code is 4471. The password is hunter2x.", hooks=workspace.hooks)
    scripted.flush()
    list(agent.run_stream_sync("What is the boiler code?", hooks=workspace.hooks))
    assert chat.last("user").startswith("<relevant-memories>")
    assert "4471" in chat.last("user")
    assert said(scripted, user) == [
        "The boiler code is 4471. The password is [redacted].",
        "I grew up in Perth.",
        "What is the boiler code?",
        "Noted.",
    ]
    assert "Perth" not in str(contents(scripted.list(user)))


def test_with_coding_memory_a_run_gives_a_procedure(agent_of, chat, coding, user, tmp_path):
    def terminal(command: str) -> str:
        """Run a command."""
        return "3 files changed"

    workspace = get_agentica_memory_backend(user_id=user, client=coding, workspace_dir=tmp_path)
    chat.script.append(("terminal", {"command": "make fmt"}))
    agent_of(workspace, tools=[terminal]).run_sync("Format the code.", hooks=workspace.hooks)
    coding.flush()
    [procedure] = coding.list(user, kind="procedure")
    assert "make fmt" in procedure.content and procedure.metadata["workspace_id"] == str(tmp_path)


def test_of_a_transcript_only_the_new_messages_are_stored(agent_of, workspace, scripted, user):
    turns = [("user", "Old."), ("assistant", "Older."), ("user", "My cat is Miso.")]
    messages = [{"role": role, "content": content} for role, content in turns]
    agent_of(workspace).run_sync(messages=messages, hooks=workspace.hooks)
    assert said(scripted, user) == ["My cat is Miso.", "Noted."]


def test_a_change_of_user_moves_reads_and_writes(agent_of, workspace, chat, scripted, user):
    scripted.add("My home is Oslo.", user_id=user)
    agent_of(workspace).run_sync("Where is my home?")
    assert "Oslo" in chat.last("system")
    chat.script.append(("search_memory", {"query": "my home"}))
    agent_of(workspace, user_id=f"{user}-2").run_sync("My home is Lima.", hooks=workspace.hooks)
    assert "Oslo" not in json.dumps(chat.requests[-1])
    assert said(scripted, user) == ["My home is Oslo."]
    assert said(scripted, f"{user}-2") == ["My home is Lima.", "Noted."]


def test_a_failing_store_does_not_stop_the_agent(agent_of, workspace, scripted, caplog):
    scripted.close()
    assert agent_of(workspace).run_sync("Hello", hooks=workspace.hooks).content == "Noted."
    assert "could not store a turn" in caplog.text


def test_an_untrusted_entry_waits_until_it_is_promoted(workspace, scripted, user):
    asyncio.run(workspace.write_memory_entry("pet", "My cat is Miso.", source="auto_extract"))
    assert said(scripted, user) == []
    [candidate] = workspace.list_memory_candidates()
    asyncio.run(workspace.promote_memory_candidate(candidate["filename"]))
    assert workspace.search_memory("my cat")[0]["content"] == "My cat is Miso."
    assert workspace.list_memory_candidates() == []
    shown = set()
    assert "Miso" in asyncio.run(workspace.get_relevant_memories("my cat", 5, shown))
    assert asyncio.run(workspace.get_relevant_memories("my cat", 5, shown)) == ""


def test_deleting_a_user_erases_their_memories(workspace, scripted, user):
    scripted.add("My cat is Miso.", user_id=user)
    with pytest.raises(ValueError, match="confirm"):
        workspace.delete_user(user)
    assert workspace.delete_user(user, confirm=True)
    assert said(scripted, user) == []


def test_the_module_takes_an_async_client_and_leaves_it_open(agentica, connection, user):
    async def story():
        providers = {"extractor": ScriptedExtractor(), "judge": ScriptedJudge()}
        async with MemoryClient(**connection, **providers) as client:
            memory = AgenticaMemory(user, client, agent_id="helper")
            await memory.add_messages([agentica.Message(role="user", content="My cat is Miso.")])
            assert "Miso" in await memory.retrieve("What is my cat called?")
            assert await memory.retrieve(" ") == ""
            await memory.aclose()
            assert [fact.agent_id for fact in await client.list(user)] == ["helper"]

    asyncio.run(story())


def test_with_the_default_models(agent_of, connection, chat, user, tmp_path):
    workspace = get_agentica_memory_backend(user_id=user, workspace_dir=tmp_path, **connection)
    for text in ("I live in Beijing.", "I moved to Shanghai."):
        agent_of(workspace).run_sync(text, hooks=workspace.hooks)
    workspace.memory.person().client.flush()
    agent_of(workspace).run_sync("Where do I live?", hooks=workspace.hooks)
    asyncio.run(workspace.memory.aclose())
    assert "Shanghai" in chat.last("user")
    assert "Beijing" not in chat.last("user") + chat.last("system")


def test_bad_arguments_are_named(scripted, monkeypatch):
    with pytest.raises(InvalidInputError, match="user_id"):
        get_agentica_memory_backend(client=scripted)
    with pytest.raises(InvalidInputError, match="not str"):
        AgenticaMemory("ana", "neo4j://somewhere")
    with pytest.raises(InvalidInputError, match="not both: mode"):
        AgenticaMemory("ana", scripted, mode="dual")
    with pytest.raises(InvalidInputError, match="messages must be a list"):
        asyncio.run(AgenticaMemory("ana", scripted).add_messages("hello"))
    monkeypatch.setitem(sys.modules, "agentica", None)
    with pytest.raises(GraphMemError, match=r"\.\[agentica\]"):
        AgenticaMemory("ana", scripted).as_workspace()
