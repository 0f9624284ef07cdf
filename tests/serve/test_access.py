import sys

import pytest
from starlette.testclient import TestClient

from graphmem import ProviderError, SettingsError
from graphmem.serve import cli
from graphmem.serve.access import UNBOUND, Binding, ForbiddenError, Tokens
from graphmem.serve.listener import bound
from graphmem.serve.rest import create_app
from graphmem.serve.routes import PLACES
from graphmem.serve.service import PARAMETERS, Service
from tests.serve.conftest import rest_client

SECRET = "My gate word is quillfern."
NEEDED = {"content": "My gate word is open.", "query": "gate word", "confirm": True}
NEEDED |= {"since": "2020-01-01"}


def send(http, name, **given):
    place = PLACES[name]
    rest = {k: v for k, v in NEEDED.items() if k in PARAMETERS[name]}
    rest |= {k: v for k, v in given.items() if f"{{{k}}}" not in place.path}
    return http.request(place.method, place.path.format(**given), json=rest)


@pytest.mark.parametrize("pin", ["user_id", "app_id", "agent_id"])
def test_a_bound_token_reaches_nothing_else_through_any_operation(scripted, user, pin):
    mine = {"user_id": user, "app_id": f"app-{user}", "agent_id": "mine"}
    theirs = mine | {pin: f"other-{user}"}
    secret = scripted.add(SECRET, **theirs)
    scripted.add("My cup is blue.", **mine)
    ids = {"memory_id": secret.memories[0].memory_id, "verdict_id": secret.decisions[0].verdict_id}
    before = scripted.explain(ids["memory_id"])

    def naming(scope, accepted):
        plural = {
            f"{k}s": [v] for k, v in scope.items() if f"{k}s" in accepted and k not in accepted
        }
        return {k: v for k, v in scope.items() if k in accepted} | plural

    with rest_client(scripted, Binding(**{pin: mine[pin]})) as http:
        for name, accepted in PARAMETERS.items():
            if by_id := {k: v for k, v in ids.items() if k in accepted}:
                assert send(http, name, **by_id).status_code == 404, name
                continue
            if accepted.keys() & {pin, f"{pin}s"}:
                assert send(http, name, **naming(theirs, accepted)).status_code == 403, name
            unpinned = {k: v for k, v in mine.items() if k != pin}
            answer = send(http, name, **naming(unpinned, accepted))
            assert answer.status_code == 200, (name, answer.text)
            assert "quillfern" not in answer.text and theirs[pin] not in answer.text, name
    assert scripted.explain(ids["memory_id"]) == before
    assert scripted.list(user, app_id=mine["app_id"], agent_id="mine") == []


def test_status_and_scopes_count_only_what_is_bound(scripted, user):
    scripted.add(SECRET, user_id=f"a-{user}")
    scripted.add("My cup is blue.", user_id=user)
    scripted.add_raw("Later.", user_id=user, app_id="second")
    with rest_client(scripted, Binding(user_id=user)) as http:
        status = http.get("/v1/status/").json()
        assert (status["scopes"], status["memories"], status["pending"]) == (2, 3, 1)
        only = {"app_id": "default", "user_id": user, "agent_id": "", "memory_count": 2}
        assert http.get("/v1/scopes/?limit=1").json() == [only]
        assert [s["app_id"] for s in http.get("/v1/scopes/?app_id=second").json()] == ["second"]
    scripted.add_raw("Later.", user_id=f"a-{user}", app_id=user)
    with rest_client(scripted, Binding(app_id=user)) as http:
        status = http.get("/v1/status/").json()
        assert (status["scopes"], status["memories"], status["pending"]) == (1, 1, 1)


def test_flush_reports_each_callers_own_failures(scripted, judge, user):
    def fail():
        raise ProviderError("the judge is down")

    service, users = Service(scripted), [Binding(user_id=f"{user}-{n}") for n in range(2)]
    for binding in users:
        service.call("add", binding, content="My dog is Rex.")
    judge.before_answering = fail
    turns = [service.call("add", b, content="My dog is Fido.", wait=False).pending for b in users]
    assert [service.call("flush", binding).pending for binding in users] == turns
    assert service.call("flush", users[0]).pending == []


def test_an_operation_that_cannot_be_narrowed_is_refused(scripted, user, monkeypatch):
    monkeypatch.setitem(PARAMETERS, "profile", {"user_id": PARAMETERS["profile"]["user_id"]})
    with pytest.raises(ForbiddenError, match="cannot be limited to one app_id"):
        Service(scripted).call("profile", Binding(app_id="one"), user_id=user)


def test_a_read_only_token_cannot_write(scripted, user):
    with rest_client(scripted, Binding(read_only=True)) as http:
        assert send(http, "add", user_id=user).status_code == 403
        assert send(http, "list", user_id=user).json() == []


def test_only_the_right_token_passes_and_health_needs_none(scripted):
    with TestClient(create_app(scripted, Tokens({"k3y": UNBOUND})), "http://memory.test") as http:
        for header in (b"", b"Bearer", b"Bearer wrong", b"Basic k3y", b"k3y", b"Bearer \xe9"):
            assert http.get("/v1/status/", headers={"Authorization": header}).status_code == 403
        assert http.post("/v1/actions/status", json={"scope": {}}).status_code == 403
        assert http.get("/v1/status/", headers={"Authorization": "bearer k3y"}).status_code == 200
        assert http.get("/health").json()["status"] == "ok"


def test_an_app_with_no_token_refuses_to_answer_on_another_address(scripted):
    with TestClient(create_app(scripted), "http://memory.test") as http:
        assert http.get("/v1/status/", headers={"Host": "localhost"}).status_code == 403


def test_tokens_come_from_the_variable_and_a_file(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHMEM_TOKEN", "admin")
    path = tmp_path / "tokens.yaml"
    path.write_text("- {token: 0123, user_id: 007}\n- {token: b, app_id: shop, read_only: true}")
    tokens = Tokens.load(path)
    assert [tokens.binding_for(f"Bearer {token}") for token in ("admin", "0123", "b")] == [
        UNBOUND,
        Binding(user_id="007"),
        Binding(app_id="shop", read_only=True),
    ]


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("", "must hold a list"),
        ("- {token: s3cret, user: alice}", "entry 1: the keys are"),
        ("- token: s3cret\n  user_id:", "user_id is required"),
        ("- {token: s3cret, read_only: yes}", "true or false"),
        ("- {user_id: alice}", "a token must be"),
        ("- token: s3cret\n- {token: s3cret, user_id: alice}", "given twice"),
        ("- token: s3cret: [", "line 1"),
    ],
)
def test_a_doubtful_tokens_file_is_refused_without_showing_a_token(tmp_path, written, cause):
    (tmp_path / "tokens.yaml").write_text(written)
    with pytest.raises(SettingsError, match=cause) as raised:
        Tokens.load(tmp_path / "tokens.yaml")
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize("command", [["serve"], ["mcp", "--transport", "streamable-http"]])
def test_another_address_needs_a_token_which_is_never_a_flag(command, capsys):
    assert cli.main([*command, "--host", "0.0.0.0", "--port", "0"]) == 1
    assert "needs a token" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        cli.main([*command, "--token", "k3y"])


def test_a_port_in_use_is_named(capsys):
    with bound("127.0.0.1", 0, Tokens()) as taken:
        taken.listen()
        port = taken.getsockname()[1]
        assert cli.main(["serve", "--port", str(port)]) == 1
    assert f"cannot serve on 127.0.0.1:{port}" in capsys.readouterr().err


@pytest.mark.parametrize(("command", "extra"), [("serve", "api"), ("mcp", "mcp")])
def test_a_missing_extra_is_named(command, extra, monkeypatch, capsys):
    for module in ("uvicorn", "mcp"):
        monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, "graphmem.serve.mcp")
    assert cli.main([command]) == 1
    assert f'pip install ".[{extra}]"' in capsys.readouterr().err
