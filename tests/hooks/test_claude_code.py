import json
import os

import pytest

from graphmem import ProviderError, limits
from graphmem.client.captures import destination
from graphmem.integrations.claude_code import backend
from graphmem.integrations.warm.queue import Queue
from graphmem.transfer.warm_folder import write_json
from tests.hooks.conftest import turns


@pytest.fixture
def host(scripted, user):
    return backend(client=scripted, user_id=user)


def test_what_was_said_comes_back_where_the_host_looks_for_it(host, session):
    ask = session.event("UserPromptSubmit", prompt="What is my editor?")
    assert host.search(ask) is None
    session.say("user", "My editor is Vim.")
    session.say("user", "My editor is Helix.")
    host.ingest(session.event("Stop"))
    output = host.search(ask)["hookSpecificOutput"]
    assert output["hookEventName"] == "UserPromptSubmit"
    assert "Helix" in output["additionalContext"]
    assert "Vim" not in output["additionalContext"]


def test_a_prompt_past_the_query_limit_is_still_answered(host, scripted, session, user):
    scripted.add("My editor is Helix.", user_id=user)
    prompt = "What is my editor?" + " " * limits.QUERY_CHARS + "Which editor is mine?"
    assert "Helix" in str(host.search(session.event("UserPromptSubmit", prompt=prompt)))


def test_each_turn_is_stored_once_even_if_the_cursor_is_lost(host, scripted, session, user):
    for _ in range(2):
        session.say("user", "Go on?")
        session.say("assistant", "Done.")
        host.ingest(session.event("Stop", last_assistant_message="Done."))
        host.ingest(session.event("Stop", last_assistant_message="Done."))
    for cursor in host.folder.cursors.iterdir():
        cursor.unlink()
    host.ingest(session.event("SessionEnd"))
    assert turns(scripted, user) == ["Go on?", "Done."] * 2


def test_a_reply_that_the_transcript_lacks_is_stored_now_and_not_again(
    host, scripted, session, user
):
    session.say("user", "Which port?")
    host.ingest(session.event("Stop", last_assistant_message="Port 8080."))
    assert turns(scripted, user) == ["Which port?", "Port 8080."]
    session.say("assistant", "Port 8080.")
    session.say("user", "Again?")
    session.say("assistant", "Port 8080.")
    host.ingest(session.event("Stop", last_assistant_message="Port 8080."))
    assert turns(scripted, user) == ["Which port?", "Port 8080.", "Again?", "Port 8080."]
    assert scripted.import_file(session.path, user).added == 0


@pytest.mark.parametrize("written", range(3))
def test_a_reply_of_several_blocks_is_stored_once(host, scripted, session, user, written):
    blocks = ["Port 8080.", "It is set in:\n\n  app.yaml", "The password is hunter2."]
    stop = session.event("Stop", last_assistant_message="\n".join(blocks))
    session.say("user", "Which port?")
    for index, block in enumerate(blocks):
        if index >= written:
            host.ingest(stop)
        session.say("assistant", block)
    session.say("user", "Again?")
    session.say("assistant", blocks[0])
    host.ingest(session.event("SessionEnd"))
    expected = "\n".join(["Which port?", *blocks, "Again?", blocks[0]])
    assert "\n".join(turns(scripted, user)) == expected.replace("hunter2", "[redacted]")


def test_a_reply_waits_for_its_prompt_to_be_written(host, scripted, session, user):
    host.ingest(session.event("Stop", last_assistant_message="Port 8080."))
    session.say("user", "Which port?")
    session.say("assistant", "Port 8080.")
    host.ingest(session.event("SessionEnd"))
    assert turns(scripted, user) == ["Which port?", "Port 8080."]


def test_erased_turns_stay_erased_and_a_cursor_goes_with_its_transcript(
    host, scripted, session, user
):
    session.say("user", "Which port?")
    host.ingest(session.event("Stop", last_assistant_message="Port 8080."))
    scripted.delete_bulk(user, confirm=True)
    session.say("assistant", "Port 8080.")
    host.ingest(session.event("SessionEnd"))
    assert turns(scripted, user) == []
    session.path.unlink()
    host.ingest(session.event("SessionEnd"))
    assert not any(host.folder.cursors.iterdir())


def test_bad_half_written_and_rewritten_lines(host, scripted, session, user):
    first, late = session.line("user", "First?"), session.line("user", "Second?")
    session.write("not json\n" + first + late[:40])
    host.ingest(session.event("Stop"))
    assert turns(scripted, user) == ["First?"]
    session.write(late[40:])
    host.ingest(session.event("Stop"))
    session.path.write_text(late + session.line("user", "Third?"))
    host.ingest(session.event("Stop"))
    assert turns(scripted, user) == ["First?", "Second?", "Third?"]


def files_holding(folder, word):
    return [path for path in folder.path.rglob("*") if path.is_file() and word in path.read_text()]


def test_a_refused_message_is_kept_and_costs_no_other(host, scripted, session, user):
    session.say("user", "Well?")
    session.say("assistant", "long " * limits.MESSAGE_CHARS)
    session.say("assistant", "Short.")
    host.ingest(session.event("Stop"))
    assert turns(scripted, user) == ["Well?", "Short."]
    [kept] = host.folder.refused.iterdir()
    assert "the limit is" in json.loads(kept.read_text())["error"]
    assert files_holding(host.folder, "long long") == [kept]


def test_a_capture_stays_queued_until_it_is_judged(host, scripted, judge, user):
    def fail():
        raise ProviderError("the judge is down")

    scripted.add("My editor is Vim.", user_id=user)
    message = {"id": "m1", "role": "user", "content": "My editor is Helix."}
    host.folder.enqueue({"messages": [message], "scope": {"user_id": user}, "workspace": {}})
    judge.before_answering = fail
    Queue(scripted, host.folder).drain()
    assert len(host.folder.queued()) == 1
    assert not files_holding(host.folder, "Helix")
    judge.before_answering = lambda: None
    Queue(scripted, host.folder).drain()
    assert not host.folder.queued()
    assert [memory.content for memory in scripted.profile(user)] == ["My editor is Helix."]


def capture_of(text, user, role="user"):
    message = {"id": str(len(text)), "role": role, "content": text}
    return {"messages": [message], "scope": {"user_id": user}, "workspace": {}}


def test_an_erasure_reaches_what_waits_in_the_folder(host, scripted, user):
    folder, bound = host.folder, destination(scripted.settings)
    [fact] = scripted.add("My editor is Helix.", user_id=user).memories
    folder.enqueue(capture_of("Your editor is Helix. Enjoy.", user, "assistant"))
    folder.enqueue(capture_of("My editor is Vim.", f"{user}-2"))
    (draft := folder.queue / ".graphmem-0.partial").write_text("Helix")
    os.utime(draft, (0, 0))

    write_json(folder.destination_file, bound | {"store": "another"})
    scripted.delete_bulk(user, kind="event", confirm=True)
    assert set(files_holding(folder, "Helix")) == {folder.queued()[0], draft}
    write_json(folder.destination_file, bound)
    scripted.erase(fact.memory_id)
    assert [text.strip() for text in turns(scripted, user)] == ["", "Enjoy."]

    folder.enqueue(capture_of("I still use Helix.", user))
    scripted.delete_bulk(user, confirm=True)
    assert not files_holding(folder, "Helix")
    Queue(scripted, folder).drain()
    assert (turns(scripted, user), folder.queued()) == ([], [])
    assert turns(scripted, f"{user}-2") == ["My editor is Vim."]


@pytest.mark.parametrize("failure", [None, ProviderError, RuntimeError])
def test_an_erasure_judges_a_queued_prompt_if_it_can(host, scripted, user, monkeypatch, failure):
    def fail(*_):
        raise failure("the model is down")

    write_json(host.folder.destination_file, destination(scripted.settings))
    [fact] = scripted.add("My editor is Helix.", user_id=user).memories
    host.folder.enqueue(capture_of("My editor is Helix.", user))
    if failure:
        monkeypatch.setattr("tests.scripted.ScriptedExtractor.extract", fail)
    assert scripted.erase(fact.memory_id).deleted == 1
    Queue(scripted, host.folder).drain()
    assert not scripted.profile(user)
    assert ("Helix" in str(turns(scripted, user))) == bool(failure)


def test_an_erasure_drops_only_its_users_refusals_and_passes_damaged_files(host, scripted, user):
    folder, bound = host.folder, destination(scripted.settings)
    for name in (user, f"{user}-2"):
        folder.keep_refused(capture_of(f"Said by {name}.", name), "too long")
    for number, damaged in enumerate(["", "[]", '{"scope": 1}']):
        for part in (folder.refused, folder.queue):
            (part / f"{number}.json").write_text(damaged)
    for text in ("", json.dumps(bound | {"store": "another"})):
        folder.destination_file.write_text(text)
        scripted.delete_bulk(user, confirm=True)
        assert len(files_holding(folder, "Said by")) == 2
    write_json(folder.destination_file, bound)
    scripted.delete_bulk(user, confirm=True)
    [left] = files_holding(folder, "Said by")
    assert f"Said by {user}-2." in left.read_text()


def fix_the_build(session):
    call = {"type": "tool_use", "id": "t1", "name": "Bash"}
    call["input"] = {"command": "API_TOKEN=quokka4471 make migrate"}
    session.say("user", "Fix the failing migration. The database password is wombat9913.")
    session.say("assistant", [call])
    session.say("user", [{"type": "tool_result", "tool_use_id": "t1", "content": "3 applied"}])
    session.say("assistant", "The migration is fixed: it needed make migrate.")


def test_tools_and_secrets_are_left_out(host, scripted, session, user):
    fix_the_build(session)
    session.say("user", "My name is Caveat.", isMeta=True)
    host.ingest(session.event("Stop"))
    assert turns(scripted, user) == [
        "Fix the failing migration. The database password is [redacted].",
        "The migration is fixed: it needed make migrate.",
    ]


def test_coding_memory_binds_a_procedure_to_its_project(coding, session, user, monkeypatch):
    host = backend(client=coding, user_id=user)
    fix_the_build(session)
    host.ingest(session.event("Stop"))
    [procedure] = coding.list(user, kind="procedure")
    assert "API_TOKEN=[redacted] make migrate" in procedure.content
    everything = str([*turns(coding, user), procedure.content, procedure.metadata])
    assert "quokka" not in everything
    assert "wombat" not in everything
    assert coding.import_file(session.path, user).added == 0
    ask = session.event("UserPromptSubmit", prompt="Fix the failing migration")
    assert "API_TOKEN" in str(host.search(ask))
    assert "API_TOKEN" not in str(host.search(ask | {"cwd": "/src/other"}))
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", ask["cwd"])
    assert "API_TOKEN" in str(host.search(ask | {"cwd": "/src/shop/db"}))
