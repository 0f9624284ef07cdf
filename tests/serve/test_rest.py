import json

import pytest

from graphmem import ProviderError, StoreUnavailableError
from graphmem.serve.guard import BODY_BYTES
from graphmem.serve.operations import OPERATIONS

MEMORIES, SEARCH = "/v1/memories/", "/v1/memories/search"
JSON = {"Content-Type": "application/json"}


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def refused(response, status):
    body = response.json()
    assert (response.status_code, body["error_code"], body["success"]) == (status, status, False)
    return body["error_message"]


def add(rest, user, content, **further):
    return ok(rest.post(MEMORIES, json={"user_id": user, "content": content, **further}))


def test_a_memory_lives_through_dual_mems_routes(rest, user):
    added = add(rest, user, "My city is Beijing.", memory_at=1704412800, request_id="first")
    assert (added["success"], added["status"], added["request_id"]) == (True, "committed", "first")
    assert added["memory_id"] == added["source_ids"][0]
    [old] = added["extra_node_ids"]
    new = ok(rest.put(MEMORIES + old, json={"content": "My city is 上海."}))["memory_id"]
    assert "superseded" in refused(rest.put(MEMORIES + old, json={"content": "My city."}), 409)
    found = ok(rest.post(SEARCH, json={"query": "city", "user_id": user}))
    [hit] = found["memories"]["profile"]
    assert [version["node_id"] for version in hit["evolution_chain"]] == [new, old]
    assert "上海" in found["context"]
    assert ok(rest.get(MEMORIES + old))["memory_at"] == "2024-01-05T00:00:00+00:00"
    verdict = ok(rest.delete(MEMORIES + new))["verdict_id"]
    assert ok(rest.get(MEMORIES, params={"user_id": user})) == []
    ok(rest.post(f"/v1/verdicts/{verdict}/undo"))
    assert [m["memory_id"] for m in ok(rest.get(MEMORIES, params={"user_id": user}))] == [new]
    assert "confirm" in refused(rest.delete(MEMORIES, params={"user_id": user}), 400)
    assert ok(rest.delete(MEMORIES, params={"user_id": user, "confirm": "true"}))["deleted"] == 4
    refused(rest.get(MEMORIES + new), 404)


def test_a_repeat_is_known_and_a_reused_request_id_clashes(rest, user):
    add(rest, user, "My dog is Rex.", request_id="one")
    assert add(rest, user, "My dog is Rex.")["status"] == "known"
    clash = {"user_id": user, "content": "My dog is Fido.", "request_id": "one"}
    refused(rest.post(MEMORIES, json=clash), 409)


def test_dual_mems_search_fields_are_honoured(rest, user):
    add(rest, user, "My tea is oolong. My cup is blue.", memory_at="2024-01-01")
    add(rest, user, "Oolong grows in Fujian.", memory_at="2025-01-01")

    def layers(**fields):
        found = ok(rest.post(SEARCH, json={"query": "oolong tea cup", "user_id": user, **fields}))
        return sorted(hit["layer"][:2] for hit in found["hits"])

    assert layers(profile_limit=-1, include_derived=False, debug=False) == ["L1", "L2", "L2"]
    assert layers(profile_limit=1) == ["L1", "L2"]
    assert layers(created_after="2024-06-01") == ["L1"]


def test_a_list_is_paged_by_default(rest, scripted, user):
    turns = [{"role": "user", "content": f"note {number}"} for number in range(103)]
    scripted.add_raw(messages=turns, user_id=user, metadata={"topic": "a&b"})
    query = {"user_id": user, "layers": ["L0", "L1"], "metadata": json.dumps({"topic": "a&b"})}
    first = rest.get(MEMORIES, params=query)
    last = rest.get("/v1/memories", params=query | {"cursor": first.headers["X-Next-Cursor"]})
    assert (len(ok(first)), len(ok(last))) == (100, 3)
    assert "X-Next-Cursor" not in last.headers
    assert len({memory["content"] for memory in first.json() + last.json()}) == 103


def test_raw_turns_keep_their_workspace(rest, scripted, user):
    place = {"workspace_id": "/src/shop", "branch": "main"}
    added = ok(rest.post(MEMORIES + "raw", json={"user_id": user, "content": "Fix it.", **place}))
    assert scripted.get(added["memory_id"]).metadata == place


def test_the_context_block_can_be_sized(rest, user):
    add(rest, user, "My tea is oolong.")
    question = {"query": "My tea is oolong", "user_id": user}
    assert ok(rest.post(SEARCH, json=question | {"max_tokens": 0}))["context"] == ""
    assert "oolong" in ok(rest.get("/v1/profile/", params={"user_id": user}))["context"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"query": "a", "user_id": "u", "asof": "2020-01-01"}', "did you mean 'as_of'"),
        (b'{"query": "a", "user_id": "u", "limit": "5"}', "limit: expected a valid integer"),
        (b'{"query": "a", "user_id": "u", "limit": 5000}', "the limit is 200"),
        (b'{"query": "a", "user_id": "u", "as_of": true}', "as_of"),
        (b'{"query": "a", "user_id": "u", "min_score": NaN}', "not valid JSON"),
        (b'{"query": "\\ud800", "user_id": "u"}', "not valid JSON"),
        (b'{"query": "\xff", "user_id": "u"}', "UTF-8"),
        (b'{"query": "a"}', "user_id is required"),
        (b'{"user_id": "u"}', "query is required"),
        (b"[" * 5000, "not valid JSON"),
        (b"[]", "JSON object"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_refused_with_its_cause(rest, body, cause):
    assert cause in refused(rest.post(SEARCH, content=body, headers=JSON), 400)


def test_nothing_in_a_query_string_is_ignored(rest, user):
    question = {"query": "a", "user_id": user}
    assert "as_of" in refused(rest.post(f"{SEARCH}?as_of=soon", json=question), 400)
    assert "twice" in refused(rest.post(f"{SEARCH}?user_id=other", json=question), 400)
    assert "2 times" in refused(rest.get(f"{MEMORIES}?user_id=a&user_id=b"), 400)
    assert "UTF-8" in refused(rest.get(f"{MEMORIES}?user_id=%ff"), 400)
    assert "limit" in refused(rest.get(f"{MEMORIES}?user_id=a&limit=many"), 400)
    misspelt = {"user_id": user, "confirm": True, "session": "one"}
    assert "session_ids" in refused(rest.delete(MEMORIES, params=misspelt), 400)


def test_a_large_body_is_refused_whether_or_not_it_says_its_length(rest):
    refused(rest.post(MEMORIES, content=b" " * (BODY_BYTES + 1), headers=JSON), 413)
    refused(rest.post(MEMORIES, content=iter([b" " * BODY_BYTES, b"{}"]), headers=JSON), 413)


def test_other_origins_rebound_names_and_forms_are_refused(rest, user):
    body = {"user_id": user, "content": "My dog is Rex."}
    for origin in ("https://example.org", "http://localhost:3000", "null"):
        refused(rest.post(MEMORIES, json=body, headers={"Origin": origin}), 403)
    for host in ("example.org", "localhost.example.org:8000", "[", ""):
        refused(rest.post(MEMORIES, json=body, headers={"Host": host}), 403)
    form = {"Content-Type": "text/plain"}
    refused(rest.post(MEMORIES, content=json.dumps(body), headers=form), 400)
    assert ok(rest.get(MEMORIES, params={"user_id": user})) == []
    for host in ("127.0.0.1:8000", "[::1]:8000", "LOCALHOST"):
        ok(rest.get("/health", headers={"Host": host}))


def test_it_describes_every_operation_and_nothing_else(rest):
    capabilities = ok(rest.get(ok(rest.get("/info"))["capabilities_url"]))
    paths = ok(rest.get(capabilities["openapi_url"]))["paths"]
    routes = [tool["http"] for tool in capabilities["tools"]]
    described = [paths[route["path"]][route["method"].lower()]["operationId"] for route in routes]
    assert described == [*OPERATIONS]
    assert ok(rest.get("/ping"))["message"] == "pong"
    for path in ("/v1/cypher/", "/v1/export/", "/v1/import_file/"):
        refused(rest.post(path), 404)
    refused(rest.patch(MEMORIES), 405)


def test_the_servers_own_faults_reach_only_its_log(
    rest, scripted, judge, user, caplog, monkeypatch
):
    def fail(error):
        raise error("cannot read /srv/private")

    judge.before_answering = lambda: fail(ProviderError)
    add(rest, user, "My dog is Rex.")
    added = add(rest, user, "My dog is Fido.")
    assert added["pending"] and "distill" in added["error"]
    assert ok(rest.get("/v1/status/"))["uri"] is None
    monkeypatch.setattr(scripted.engine, "browser", lambda *a, **k: fail(StoreUnavailableError))
    down = refused(rest.get(MEMORIES, params={"user_id": user}), 503)
    assert "/srv/private" not in f"{added} {down}"
    assert "/srv/private" in caplog.text
