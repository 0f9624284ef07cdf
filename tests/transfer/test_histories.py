import json
import zipfile

import pytest

from graphmem import ConflictError, InvalidInputError, NotFoundError, limits
from tests.scripted import contents

OSLO = {"role": "user", "content": "My city is Oslo.", "at": "2024-01-05"}
REPLY = {"role": "assistant", "content": "Noted."}
LIMA = {"role": "user", "content": "My city is Lima.", "timestamp": 1714521600}


def turns(client, user):
    return list(client.list(user, layers=["L0"]))[::-1]


def conversation(name, start, *said):
    """Each of `said` is a key, its parent's key, a role, a text and any further fields."""
    mapping = {"root": {"message": None, "parent": None}}
    for step, (key, parent, role, text, *more) in enumerate(said):
        message = {"author": {"role": role}, "create_time": start + step, "recipient": "all"}
        message["content"] = {"content_type": "text", "parts": [text]}
        mapping[key] = {"message": message | dict(*more), "parent": parent}
    return {"id": name, "create_time": start, "mapping": mapping, "current_node": said[-1][0]}


PICTURE = {"content_type": "multimodal_text", "parts": [{"width": 9}, "My city is Lima."]}
CITED = "It is dry.\ue200cite\ue202turn0search1\ue201"
CHATGPT = [
    conversation(
        "newer",
        1714521600,
        ("typo", "root", "user", "My city is Lime."),
        ("fixed", "root", "user", "", {"content": PICTURE}),
        ("call", "fixed", "assistant", "search('Lima')", {"recipient": "browser"}),
        ("found", "call", "tool", "My city is Paris."),
        ("answer", "found", "assistant", CITED, {"create_time": 1714521600.5}),
    ),
    conversation(
        "older",
        1704412800,
        ("rules", "root", "system", "Be brief."),
        ("hello", "rules", "user", "My city is Oslo.", {"create_time": None}),
    ),
]


def line(number, kind, content, **more):
    stamp = {"uuid": f"u{number}", "timestamp": f"2025-03-01T10:00:0{number}.000Z"}
    place = {"sessionId": "s1", "cwd": "/srv/shop"}
    return {"type": kind, "message": {"role": kind, "content": content}, **stamp, **place, **more}


CALL = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "make fmt"}}
TRANSCRIPT = (
    {"type": "summary", "summary": "Formatting", "leafUuid": "u7"},
    line(1, "user", "My host wrote this.", isMeta=True),
    line(2, "user", "<command-name>/clear</command-name>"),
    line(3, "user", "<system-reminder>My mode is plan.</system-reminder>Format the code."),
    line(4, "assistant", [{"type": "thinking", "thinking": "Hm."}, CALL]),
    line(5, "user", [{"type": "tool_result", "tool_use_id": "t1", "content": "My job is done."}]),
    line(6, "user", "My parent agent wrote this.", isSidechain=True),
    line(7, "assistant", [{"type": "text", "text": "Formatted."}]),
)


@pytest.mark.parametrize(
    "content",
    [
        [OSLO, REPLY, LIMA],
        (OSLO, REPLY, LIMA),
        [LIMA, OSLO, REPLY],
        {"messages": [{"role": "system", "content": "Be brief."}, OSLO, REPLY, LIMA]},
        ({"messages": [LIMA]}, {"messages": [OSLO, REPLY]}),
        ([LIMA], [OSLO, REPLY]),
        b"\xef\xbb\xbf" + "\r\n\r\n".join(map(json.dumps, [OSLO, REPLY, LIMA])).encode(),
    ],
)
def test_message_lists_keep_their_dates_and_are_stored_once(scripted, user, write, content):
    first, again = (scripted.import_file(write(content), user) for _ in range(2))
    assert (first.format, first.added, again.added, again.already_stored) == ("messages", 3, 0, 3)
    assert [f"{turn.memory_at:%F}" for turn in turns(scripted, user)] == [
        *["2024-01-05"] * 2,
        "2024-05-01",
    ]
    [home] = scripted.profile(user)
    assert contents(home.evolution_chain) == ["My city is Lima.", "My city is Oslo."]


def test_a_file_that_grew_adds_only_what_is_new(scripted, user, write):
    yes = {"role": "user", "content": "Yes?"}
    scripted.import_file(write({"messages": [yes, REPLY]}), user)
    grown = scripted.import_file(write({"messages": [yes, REPLY, yes]}, "renamed.json"), user)
    assert (grown.added, contents(turns(scripted, user))) == (1, ["Yes?", "Noted.", "Yes?"])


def test_a_reused_id_is_refused_before_anything_is_stored(scripted, user, write):
    scripted.import_file(write([OSLO | {"id": 1}]), user)
    path = write((REPLY | {"at": "2020-01-01", "session_id": "early"}, LIMA | {"id": 1}))
    with pytest.raises(ConflictError, match=r"line 2: .*session_id"):
        scripted.import_file(path, user)
    assert len(turns(scripted, user)) == 1
    assert scripted.import_file(path, user, session_id="second").added == 2


def test_secrets_are_redacted_and_long_text_is_kept(scripted, user, write, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_CHARS", 40)
    key, long = "sk-" + "a1B2" * 10, "0123456789" * 5
    said = [OSLO | {"content": f"Use {key} now"}, REPLY | {"content": long}]
    scripted.import_file(write(said), user)
    redacted, *pieces = contents(turns(scripted, user))
    assert redacted.startswith("Use ") and "a1B2" not in redacted
    assert pieces == [long[:40], long[40:]]


def test_a_failing_model_loses_nothing_and_a_rerun_finishes(scripted, judge, user, write):
    judge.before_answering = lambda: 1 / 0
    path = write([{"messages": [OSLO]}, {"messages": [LIMA]}, {"messages": [LIMA, REPLY]}])
    stopped = scripted.import_file(path, user)
    assert (stopped.added, stopped.pending) == (4, 3) and "ZeroDivisionError" in stopped.error
    judge.before_answering = lambda: None
    assert scripted.import_file(path, user).pending == 0
    assert contents(scripted.profile(user)) == ["My city is Lima."]


@pytest.mark.parametrize("form", ["json", "zip", "no current_node"])
def test_chatgpt_gives_the_branch_that_was_kept(scripted, user, write, tmp_path, form):
    unmarked = [chat | {"current_node": None} for chat in CHATGPT]
    path = write(unmarked if form == "no current_node" else CHATGPT)
    if form == "zip":
        with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as archive:
            archive.writestr("user.json", "{}")
            for index, chat in enumerate(CHATGPT):
                archive.writestr(f"export/conversations-00{index}.json", json.dumps([chat]))
    assert scripted.import_file(path, user).format == "chatgpt"
    assert [(t.session_id, f"{t.memory_at:%F}", t.content) for t in turns(scripted, user)] == [
        ("older", "2024-01-05", "My city is Oslo."),
        ("newer", "2024-05-01", "My city is Lima."),
        ("newer", "2024-05-01", "It is dry."),
    ]


def test_a_transcript_gives_only_what_was_said(scripted, user, write):
    assert scripted.import_file(write(TRANSCRIPT[:1]), user).added == 0
    assert scripted.import_file(write(TRANSCRIPT), user).format == "claude-code"
    assert [(t.session_id, f"{t.memory_at:%T}", t.content) for t in turns(scripted, user)] == [
        ("s1", "10:00:03", "Format the code."),
        ("s1", "10:00:07", "Formatted."),
    ]


def test_with_coding_on_a_transcript_gives_a_procedure(coding, user, write):
    first, again = (coding.import_file(write(TRANSCRIPT), user) for _ in range(2))
    assert (first.added, again.added) == (4, 0)
    [procedure] = coding.list(user, kind="procedure")
    assert "make fmt" in procedure.content and procedure.metadata["workspace_id"] == "/srv/shop"
    assert not coding.profile(user)


def test_a_mem0_dump_keeps_its_users_apart(scripted, user, write):
    mine = {"user_id": user, "agent_id": "help", "run_id": "r1", "created_at": "2024-01-05"}
    dump = [
        mine | {"id": "1", "memory": "My city is Lima.", "updated_at": "2024-05-01T00:00:00-07:00"},
        mine | {"id": "2", "memory": "My city is Oslo.", "metadata": {"from": "chat"}},
        mine | {"id": "3", "memory": "My city is Bern.", "role": "assistant"},
        {"id": "4", "memory": "My city is Riga.", "user_id": f"{user}-2"},
    ]
    path = write({"results": dump})
    with pytest.raises(NotFoundError, match="names 2 users"):
        scripted.import_file(path, f"{user}-3")
    assert scripted.import_file(path, user).added == 3
    assert scripted.import_file(write(dump)).added == 1
    [home] = scripted.profile(user)
    lima, oslo = home.evolution_chain
    assert (lima.agent_id, lima.session_id, f"{lima.memory_at:%F %H}") == (
        "help",
        "r1",
        "2024-05-01 07",
    )
    assert (oslo.content, oslo.metadata) == ("My city is Oslo.", {"from": "chat"})
    assert contents(scripted.profile(f"{user}-2")) == ["My city is Riga."]


GOOD = json.dumps(OSLO) + "\n"
LOOP = conversation("loop", 1704412800, ("a", "b", "user", "Hi."), ("b", "a", "user", "Ho."))


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "is empty"),
        ("role,content\nuser,Hi\n", "line 1: not valid JSON"),
        ([{"record": "header"}, OSLO], "line 2 .*one record a line"),
        ({"name": "x"}, "line 1: this is not a graphmem export"),
        (GOOD + GOOD[:30], "line 2: not valid JSON: it is cut short"),
        (GOOD + GOOD[:-2] + "\n" + GOOD, "starts on line 2"),
        (GOOD.encode() + '{"content": "é"}'.encode("latin-1"), "line 2: not UTF-8"),
        (GOOD.encode("utf-16"), "not UTF-8"),
        (GOOD + "[" * 100_000, "line 2: not valid JSON"),
        (GOOD + "7", "line 2: a JSON object was expected"),
        (GOOD + '{"role": "user", "content": "\\ud83d"}', "line 2: .*not valid Unicode"),
        ((OSLO, {"role": "robot", "content": "Hi"}), "line 2: .*role must be"),
        ((OSLO, {"role": "user", "text": "Hi"}), "line 2: .*has no content"),
        ((OSLO, OSLO | {"at": "01/02/2024"}), "line 2: at: '01/02/2024' is not a time"),
        ((OSLO | {"id": 1}, LIMA | {"id": 1.0}), "line 2: another message"),
        ({"messages": [OSLO, {"role": "user", "content": 7}]}, r"line 8 \(messages\[1\]\)"),
        ({"results": [{"memory": "Likes tea"}, {"id": 2}]}, r"line 6 \(results\[1\]\): memory"),
        ([LOOP], r"line \d+ \(\[0\].mapping.a\): .*own ancestor"),
        ([LOOP | {"current_node": "gone"}], "line 2 .*not in the mapping"),
        ((*TRANSCRIPT, {"type": "user", "uuid": "u9"}), "line 9: .*needs a uuid and a message"),
        (b"PK\x03\x04 cut", "not a zip that can be read"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_bad_record_is_named_and_nothing_is_stored(client, user, write, content, complaint):
    with pytest.raises(InvalidInputError, match=complaint):
        client.import_file(write(content), user)
    assert not turns(client, user)


def test_the_default_models_judge_an_import(client, user, write):
    moved = [OSLO | {"content": "I live in Oslo."}, LIMA | {"content": "I moved to Lima."}]
    assert client.import_file(write(moved), user).error is None
    assert "Lima" in client.search("Where does she live?", user).hits[0].content
    assert "Oslo" in client.search("Where does she live?", user, as_of="2024-02-01").hits[0].content
