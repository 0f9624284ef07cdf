"""Python, the command line, REST and MCP give the same answer to the same question."""

import json

import pytest

from graphmem import SyncMemoryClient
from graphmem.serve import cli
from graphmem.serve.compact import compact
from graphmem.serve.operations import OPERATIONS, to_json
from graphmem.serve.routes import PLACES
from tests.scripted import ScriptedExtractor, ScriptedJudge
from tests.serve.conftest import Tools

STORY = {
    "2024-01-05": "My city is Beijing. My tea is oolong.",
    "2024-06-01": "I went to 苏州.",
    "2025-03-01": "My city is Shanghai.",
}


@pytest.fixture
def surfaces(scripted, rest, connection, monkeypatch, capsys):
    """Each runs an operation, and returns its JSON."""
    providers = {"extractor": ScriptedExtractor(), "judge": ScriptedJudge()}
    monkeypatch.setattr(
        cli, "SyncMemoryClient", lambda _: SyncMemoryClient(**connection, **providers)
    )

    def command_line(name, arguments):
        words = [name.replace("_", "-"), "--json"]
        for key, value in arguments.items():
            flag = "--" + key.replace("_", "-")
            if key in ("query", "memory_id", "verdict_id"):
                words.append(value)
            else:
                words += [flag] if value is True else [flag, str(value)]
        cli.main(words)
        return json.loads(capsys.readouterr().out)

    def http(name, arguments):
        place = PLACES[name]
        where = "json" if place.method in ("POST", "PUT") else "params"
        return rest.request(
            place.method, place.path.format(**arguments), **{where: arguments}
        ).json()

    return {
        "python": lambda name, arguments: to_json(OPERATIONS[name](scripted, arguments)),
        "cli": command_line,
        "rest": http,
        "mcp": lambda name, arguments: Tools(scripted)(PLACES[name].tool, **arguments),
    }


def shaped_like(expected, actual):
    """Without the fields that a surface adds. Scores move a little with the clock."""
    if isinstance(expected, dict):
        return {key: shaped_like(value, actual[key]) for key, value in expected.items()}
    if isinstance(expected, list):
        return [shaped_like(*pair) for pair in zip(expected, actual, strict=True)]
    return pytest.approx(actual, abs=0.002) if isinstance(expected, float) else actual


def test_every_read_answers_alike(surfaces, scripted, user):
    scope = {"user_id": user}
    for day, said in STORY.items():
        written = scripted.add(said, memory_at=day, **scope)
    scripted.add("My cup is blue.", app_id=user, **scope)
    by_id = {"memory_id": written.memories[0].memory_id}
    questions = [
        ("search", scope | {"query": "Which city?"}),
        ("search", scope | {"query": "Which city?", "as_of": "2024-02-01", "limit": 1}),
        ("search_conversation", scope | {"query": "苏州"}),
        ("profile", scope),
        ("list", scope | {"include_history": True, "limit": 3}),
        ("diff", scope | {"since": "2024-02-01", "until": "2025-06-01"}),
        ("list_scopes", {"app_id": user}),
        *((name, by_id) for name in ("get", "history", "explain")),
    ]
    reads = {name for name, operation in OPERATIONS.items() if operation.effect == "read"}
    # The store is shared, so its totals can change between two questions.
    assert {name for name, _ in questions} == reads - {"status"}
    for question in questions:
        answers = {surface: ask(*question) for surface, ask in surfaces.items()}
        plain = answers["python"]
        in_rest = plain["memories"] if question[0] == "list" else plain
        for surface, expected in {"cli": plain, "rest": in_rest, "mcp": compact(plain)}.items():
            assert shaped_like(expected, answers[surface]) == expected, (surface, question)


@pytest.mark.parametrize("surface", ["python", "cli", "rest", "mcp"])
def test_writes_leave_the_same_memories(surfaces, surface, scripted, user):
    def run(name, **arguments):
        return surfaces[surface](name, {"user_id": user, **arguments})

    def stored():
        return {m.content: m.status for m in scripted.list(user, include_history=True)}

    added = [run("add", content=said, memory_at=day) for day, said in STORY.items()]
    assert [d["relation"] for d in added[2]["decisions"]] == ["OVERRIDE"]
    tea, trip = added[0]["memories"][1]["memory_id"], added[1]["memories"][0]["memory_id"]
    green = run("update", memory_id=tea, content="My tea is green.")["memory_id"]
    run("delete", memory_id=green)
    run("undo", verdict_id=added[2]["decisions"][0]["verdict_id"])
    run("erase", memory_id=trip)
    assert stored() == {
        "My city is Beijing.": "current",
        "My city is Shanghai.": "archived",
        "My tea is oolong.": "superseded",
        "My tea is green.": "archived",
    }
    assert run("delete_bulk", confirm=True)["deleted"] > 0
    assert stored() == {}
