import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from graphmem import InvalidInputError, NotFoundError
from graphmem.serve.cli import main
from graphmem.store.named_queries import named_queries, named_query


@pytest.fixture
def say(scripted, user):
    return lambda text, day=None: scripted.add(text, user_id=user, memory_at=day)


@pytest.fixture
def ask(scripted):
    def columns(name, wanted, **parameters):
        rows = scripted.cypher(name, **parameters)
        return [tuple(row[column] for column in wanted.split()) for row in rows]

    return columns


@pytest.mark.parametrize("named", named_queries(), ids=lambda named: named.name)
def test_a_query_runs_as_written_with_its_param_line(client, cypher, driver, named):
    [line] = re.findall(r"^// :param (.*)$", named.text, re.MULTILINE)
    [row] = cypher(f"RETURN {line} AS parameters")
    assert set(row["parameters"]) == set(named.parameters)
    assert driver.execute_query(named.text, row["parameters"]).summary.query_type == "r"
    assert f"`{named.name}`" in (Path(__file__).parents[2] / "docs/cypher.md").read_text("utf-8")


def test_a_move_from_every_side(say, ask, user):
    oslo = say("I keep bees. My city is Oslo.", "2024-01-01").memories[1].memory_id
    move = say("My city is Graz.", "2025-01-01")
    old, new, bees = "My city is Oslo.", "My city is Graz.", "I keep bees."
    moved = datetime(2025, 1, 1, tzinfo=UTC)
    assert ask("profile", "content", user_id=user) == [(new,), (bees,)]
    assert ask("profile", "content", user_id=user, app_id="another") == []
    assert ask("state_on", "content", user_id=user, at="2024-12-31") == [(old,), (bees,)]
    assert ask("state_on", "content", user_id=user, at=moved) == [(new,), (bees,)]
    assert ask("changes", "at was became", user_id=user) == [(moved, old, new)]
    assert ask("chain", "content ended_by", memory_id=oslo) == [(new, None), (old, "OVERRIDE")]
    assert ask("why_retired", "successor said verdict_id", memory_id=oslo) == [
        (new, new, move.decisions[0].verdict_id)
    ]
    assert ask("why_retired", "status", memory_id=move.memories[0].memory_id) == []
    assert ask("sources", "words", memory_id=oslo) == [(old,)]
    assert ask("verdicts", "created targets", user_id=user) == [(new, [old]), (old, []), (bees, [])]
    assert ask("entities", "name memories", user_id=user) == [("Graz", 1)]
    assert (user, "L2_PROFILE", 3) in ask("scopes", "user_id layer memories")
    edges = {path[1]["type"] for (path,) in ask("neighbourhood", "path", memory_id=oslo)}
    assert edges == {"SUPERSEDES", "DERIVED_FROM", "ABOUT", "CREATED", "RETIRED"}


def test_why_retired_knows_deletions_undos_and_late_reports(say, ask, scripted):
    def why(result):
        [row] = ask("why_retired", "verdict_id undone", memory_id=result.memories[0].memory_id)
        return row

    head, late = say("My city is Graz.", "2025-01-01"), say("My city is Oslo.", "2024-01-01")
    assert why(late) == (late.decisions[0].verdict_id, False)
    scripted.undo(late.decisions[0].verdict_id)
    assert why(late) == (late.decisions[0].verdict_id, True)
    deletion = scripted.delete(head.memories[0].memory_id)
    assert why(head) == (deletion.verdict_id, False)


def test_conflicts_and_pending_turns(say, ask, judge, scripted, user):
    cork, tartu = "I was born in Cork.", "I was born in Tartu."
    judge.rulings[cork, tartu] = "conflict"
    say(f"{cork} {tartu}")
    scripted.add_raw("Not judged yet.", user_id=user)
    assert ask("conflicts", "newer older", user_id=user) == [(tartu, cork)]
    assert ask("pending", "content", user_id=user) == [("Not judged yet.",)]


def test_a_wrong_name_or_parameter_is_refused(scripted, user):
    with pytest.raises(NotFoundError, match="state_on"):
        scripted.cypher("state-on")
    with pytest.raises(InvalidInputError, match="no parameter 'app'"):
        scripted.cypher("profile", user_id=user, app="shop")
    with pytest.raises(InvalidInputError, match="at is required"):
        scripted.cypher("state_on", user_id=user)
    with pytest.raises(InvalidInputError, match="not a time"):
        scripted.cypher("state_on", user_id=user, at="last spring")


def test_the_command(at_the_store, monkeypatch, capsys, say, user):
    def output(*words):
        assert main(["cypher", *words]) == 0
        return capsys.readouterr().out

    say("My city is 上海.", "2024-01-01")
    monkeypatch.setenv("GRAPHMEM_USER_ID", user)
    assert "content: My city is 上海." in output("state_on", "at=2024-06-01")
    assert "name: why_retired" in output()
    assert output("chain", "--show") == named_query("chain").text
    statement = "RETURN $a AS a, $b AS b, date('2024-01-05') AS c, 0.0 / 0.0 AS d"
    assert json.loads(output(statement, "a=007", "b:=[7]", "--json")) == [
        {"a": "007", "b": [7], "c": "2024-01-05", "d": "NaN"}
    ]
    for wrong in ("a", "a:={"):
        assert main(["cypher", "RETURN $a", wrong]) == 1
