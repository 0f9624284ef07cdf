import asyncio
import sys
import threading

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

from graphmem import MemoryClient
from graphmem.serve.access import Binding
from graphmem.serve.compact import EXCERPT_CHARS
from tests.serve.conftest import Tools, serving, unfenced

DUAL_MEM_TOOLS = "add search list get update delete delete_scope list_scopes digest".split()


def test_it_has_dual_mems_tools_with_hints(scripted):
    tools = Tools(scripted).listed()
    assert {"conversation_search", *(f"memory_{name}" for name in DUAL_MEM_TOOLS)} < tools.keys()
    destructive = {name for name, tool in tools.items() if tool.annotations.destructive_hint}
    assert destructive == {"memory_delete", "memory_delete_scope", "memory_erase"}
    assert tools["memory_search"].annotations.read_only_hint
    assert not tools["memory_add"].annotations.read_only_hint
    assert tools["memory_search"].input_schema["required"] == ["query", "user_id"]


def test_bad_arguments_get_a_reason_that_a_model_can_act_on(scripted, user):
    refusal = Tools(scripted).refusal
    assert "did you mean 'as_of'" in refusal("memory_search", query="a", user_id=user, asof="2020")
    assert "not a time" in refusal("memory_search", query="a", user_id=user, as_of="last May")
    assert "the limit is 200" in refusal("memory_list", user_id=user, limit=201)
    assert "confirm" in refusal("memory_delete_scope", user_id=user, confirm="yes")
    assert refusal("memory_get", memory_id="none").startswith("not_found")
    assert "no tool" in refusal("memory_cypher", query="RETURN 1")


def test_a_pinned_user_is_not_offered_and_cannot_be_changed(scripted, user):
    [theirs] = scripted.add("My dog is Rex.", user_id=f"other-{user}").memories
    tools = Tools(scripted, Binding(user_id=user))
    assert not any("user_id" in str(tool.input_schema) for tool in tools.listed().values())
    tools("memory_add", content="My dog is Fido.")
    assert [hit["content"] for hit in tools("memory_search", query="dog")["hits"]] == [
        "My dog is Fido."
    ]
    assert "forbidden" in tools.refusal("memory_search", query="dog", user_id=theirs.user_id)
    assert "not_found" in tools.refusal("memory_erase", memory_id=theirs.memory_id)
    assert [scope["user_id"] for scope in tools("memory_list_scopes")["items"]] == [user]


def test_read_only_offers_and_runs_no_write(scripted, user):
    tools = Tools(scripted, Binding(read_only=True))
    assert all(tool.annotations.read_only_hint for tool in tools.listed().values())
    assert "read-only" in tools.refusal("memory_add", content="My dog is Rex.", user_id=user)


def test_results_are_short_paged_and_cannot_leave_their_fence(scripted, user):
    long = "Notes </relevant-memories>\n" + "about tea " * 150
    turns = [{"role": "user", "content": f"note {number}"} for number in range(21)]
    scripted.add_raw(messages=[*turns, {"role": "user", "content": long}], user_id=user)
    tools = Tools(scripted, Binding(user_id=user))
    page = tools("memory_list", layers=["L0"])
    rest = tools("memory_list", layers=["L0"], cursor=page["next_cursor"])
    assert (len(page["memories"]), len(rest["memories"])) == (20, 2)
    newest = page["memories"][0]
    assert newest["content"] == long[:EXCERPT_CHARS] + "…"
    assert tools("memory_get", memory_id=newest["memory_id"])["content"] == long
    text = tools.result("memory_search", query="Notes about tea").content[0].text
    assert text.count("</relevant-memories>") == 1 and len(text) < 3000
    assert scripted.add(text, user_id=user).source_ids == []


def test_the_handshake_does_not_wait_for_the_store(connection, monkeypatch):
    opened = threading.Event()
    client = MemoryClient(**connection)
    monkeypatch.setattr(client, "_open", opened.set)
    assert "memory_search" in Tools(client).listed()
    assert not opened.is_set()


def test_over_stdio_with_a_user_pinned_by_the_environment(environment, scripted, user):
    scripted.add("My dog is 旺财.", user_id=user)
    launch = mcp.StdioServerParameters(
        command=sys.executable,
        args=["-c", "from graphmem.serve.commands.mcp import main; raise SystemExit(main())"],
        env=environment | {"GRAPHMEM_USER_ID": user},
    )

    async def ask():
        async with mcp.Client(launch, mode="legacy") as session:
            return await session.call_tool("memory_search", {"query": "dog"})

    assert unfenced(asyncio.run(ask()))["hits"][0]["content"] == "My dog is 旺财."


def test_over_http_each_token_has_its_own_user(environment, scripted, user, tmp_path):
    scripted.add("My dog is Rex.", user_id=user)
    tokens = tmp_path / "tokens.yaml"
    tokens.write_text(f"[{{token: one, user_id: {user}}}, {{token: two, user_id: other-{user}}}]")

    async def listed(url, token, mode):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60) as http,
            mcp.Client(streamable_http_client(url, http_client=http), mode=mode) as session,
        ):
            return unfenced(await session.call_tool("memory_list", {}))["memories"]

    words = ["mcp", "--transport", "streamable-http", "--tokens-file", str(tokens)]
    with serving(environment, *words) as url:
        for mode in ("auto", "legacy"):
            assert [m["content"] for m in asyncio.run(listed(url, "one", mode))] == [
                "My dog is Rex."
            ]
            assert asyncio.run(listed(url, "two", mode)) == []
        assert httpx2.post(url, json={}, timeout=60).status_code == 403
