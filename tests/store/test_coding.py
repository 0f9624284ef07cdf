import json

import pytest

from graphmem import SyncMemoryClient


def trace(task, *steps):
    messages = [{"role": "user", "content": task}]
    for number, (tool, arguments, output) in enumerate(steps):
        call = {"id": f"c{number}", "function": {"name": tool, "arguments": json.dumps(arguments)}}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": f"c{number}", "content": output})
    return [*messages, {"role": "assistant", "content": "Done."}]


def run(command, output="ok"):
    return "Bash", {"command": command}, output


@pytest.fixture(scope="module")
def coder(connection):
    with SyncMemoryClient(**connection, coding_enabled=True) as client:
        yield client


def test_it_is_off_by_default(client, user):
    client.add(messages=trace("Run the tests", run("pytest")), user_id=user)
    assert not client.list(user, kind="procedure")


def test_a_procedure_keeps_what_worked_and_no_tool_output(coder, user):
    steps = [
        run("make test", "make: command not found"),
        ("Read", {"file_path": "notes.txt"}, "I am allergic to shellfish."),
        ("Edit", {"file_path": "app/dates.py", "new_string": "x"}, "ok"),
        run("pytest -q", "3 passed"),
    ]
    [made] = coder.add(messages=trace("Can you fix the date test?", *steps), user_id=user).memories
    assert made.kind == "procedure"
    assert made.content.endswith("what worked: edit app/dates.py; run `pytest -q`.")


def test_a_run_that_ends_in_failure_teaches_nothing(coder, user):
    failed = trace("Can you build it?", run("npm ci"), run("npm run build", "npm ERR! code 1"))
    assert coder.add(messages=failed, user_id=user).memories == []


def test_a_call_that_its_host_marks_as_failed_did_not_work(coder, user):
    messages = trace("Can you build it?", run("make", "nothing to see"))
    messages[2]["is_error"] = True
    assert coder.add(messages=messages, user_id=user).memories == []


def test_procedures_are_judged_and_found_within_their_workspace(coder, user):
    for workspace, task, command in [
        ("shop", "How do we run the tests?", "make test"),
        ("shop", "How do we deploy to staging?", "make deploy"),
        ("blog", "How do we run the tests?", "npm test"),
        ("shop", "How do we run the tests?", "pytest"),
    ]:
        coder.add(messages=trace(task, run(command)), user_id=user, workspace_id=workspace)
    hits = coder.search("run the tests", user, workspace_id="shop", kind="procedure").hits
    assert [hit.content.split("`")[1] for hit in hits] == ["pytest", "make deploy"]
    assert len(coder.list(user, kind="procedure")) == 3


def test_erasing_a_call_erases_the_procedure(coder, user, stored_anywhere):
    added = coder.add(messages=trace("Can you deploy?", run("deploy --to larkmoor")), user_id=user)
    coder.erase(added.source_ids[1])
    assert not stored_anywhere("larkmoor")
