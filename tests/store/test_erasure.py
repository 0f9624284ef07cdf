import json
import uuid

import pytest

from graphmem import ConflictError, InvalidInputError, NotFoundError
from tests.scripted import contents


@pytest.fixture
def secret():
    return "Quill" + uuid.uuid4().hex[:8].translate(str.maketrans("0123456789", "ghijklmnop")) + "z"


def test_erasing_a_fact_takes_older_versions_spans_and_echoes(
    scripted, user, secret, stored_anywhere
):
    chat = [
        {"role": "user", "content": f"My word is {secret}. I keep bees."},
        {"role": "assistant", "content": f"Your word is {secret}. Enjoy the honey."},
    ]
    turn_id = scripted.add(messages=chat, user_id=user).source_ids[0]
    head = scripted.add(f"My word is {secret}2.", user_id=user).memories[0]
    assert stored_anywhere(secret)
    assert scripted.erase(head.memory_id).deleted == 2
    assert not stored_anywhere(secret)
    assert scripted.get(turn_id).content.strip() == "I keep bees."
    assert contents(scripted.list(user, include_history=True)) == ["I keep bees."]
    assert len(scripted.search("word", user).hits) == 2


@pytest.mark.parametrize(
    ("fact", "echo", "other"),
    [
        ("I like tea.", "Got it, you like tea!", "Would you like some tea cake recipes?"),
        ("I am pregnant.", "You are pregnant.", "Congratulations on being pregnant!"),
        ("我怀孕了。", "你怀孕了。", "恭喜怀孕！"),
    ],
)
def test_a_short_fact_is_blanked_by_its_words_only_in_the_answers_to_it(
    scripted, user, fact, echo, other
):
    roles = ["user", "assistant", "assistant", "user", "assistant"]
    texts = [fact, "Well.", other, "And?", f"{echo} {other}"]
    chat = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=True)]
    added = scripted.add(messages=chat, user_id=user)
    scripted.erase(added.memories[0].memory_id)
    left = [scripted.get(key).content.strip() for key in added.source_ids]
    assert left == ["", "Well.", "", "And?", other]


def test_a_name_that_only_the_extractor_sees_is_blanked_everywhere(scripted, user, monkeypatch):
    monkeypatch.setattr("tests.scripted.capitalised", lambda text: ["北京"])
    [fact] = scripted.add("我住在北京。", user_id=user).memories
    reply = [{"role": "assistant", "content": "已把地址记为住在北京。"}]
    [turn_id] = scripted.add(messages=reply, user_id=user, session_id="other").source_ids
    scripted.erase(fact.memory_id)
    assert not scripted.get(turn_id).content.strip()


def test_erasing_a_turn_takes_what_rests_on_it_alone(scripted, user, secret, stored_anywhere):
    first = scripted.add(f"My word is {secret}. I keep bees.", user_id=user)
    scripted.add("I keep bees.", user_id=user)
    scripted.erase(first.source_ids[0])
    assert not stored_anywhere(secret)
    assert [(m.content, len(m.sources)) for m in scripted.list(user)] == [("I keep bees.", 1)]
    with pytest.raises(NotFoundError):
        scripted.get(first.source_ids[0])


def test_erasing_a_change_neither_revives_nor_loses_the_past(scripted, user):
    scripted.add("My city is Oslo.", user_id=user, memory_at="2020-01-01")
    scripted.erase(
        scripted.add("My city is Graz.", user_id=user, memory_at="2022-01-01").source_ids[0]
    )
    assert not scripted.profile(user)
    assert [hit.status for hit in scripted.search("city", user).hits] == ["ended"]
    assert contents(scripted.search("city", user, as_of="2021-01-01").memories.profile) == [
        "My city is Oslo."
    ]


@pytest.mark.parametrize("erased", [0, 1])
def test_erasing_one_piece_of_a_merge_keeps_the_other(
    scripted, judge, user, secret, stored_anywhere, erased
):
    pieces = ["I keep bees.", "I keep bees."]
    pieces[erased] = f"I keep hives at {secret}."
    judge.rulings[tuple(pieces)] = "merge"
    results = [scripted.add(piece, user_id=user) for piece in pieces]
    scripted.erase(results[erased].source_ids[0])
    assert not stored_anywhere(secret)
    assert contents(scripted.list(user)) == ["I keep bees."]


def test_a_replay_does_not_bring_an_erased_fact_back(scripted, user, secret, stored_anywhere):
    request = {"content": f"My word is {secret}.", "user_id": user, "request_id": "r1"}
    scripted.erase(scripted.add(**request).memories[0].memory_id)
    scripted.add(**request)
    assert not stored_anywhere(secret)


@pytest.mark.parametrize("named_by", ["request_id", "message id", "file"])
def test_a_replay_does_not_bring_an_erased_turn_back(
    scripted, user, secret, stored_anywhere, tmp_path, named_by
):
    chat = [{"role": "user", "content": text} for text in (f"My 🔑 is {secret}.", "I keep bees.")]
    (tmp_path / "chat.json").write_text(json.dumps(chat))
    numbered = [message | {"id": number} for number, message in enumerate(chat)]
    send = {
        "request_id": lambda: scripted.add(messages=chat, user_id=user, request_id="r"),
        "message id": lambda: scripted.add(messages=numbered, user_id=user),
        "file": lambda: scripted.import_file(tmp_path / "chat.json", user_id=user),
    }[named_by]
    send()
    scripted.erase(scripted.list(user, layers=["L0"])[1].memory_id)
    scripted.export(tmp_path / "backup.jsonl", user)
    scripted.delete_bulk(user, confirm=True)
    scripted.import_file(tmp_path / "backup.jsonl")
    send()
    assert not stored_anywhere(secret)
    assert contents(scripted.list(user, layers=["L0"])) == ["I keep bees."]
    scripted.delete_bulk(user, confirm=True)
    send()
    assert len(scripted.list(user, layers=["L0"])) == 2


def test_other_text_under_an_erased_id_is_refused_not_dropped(scripted, user):
    scripted.erase(scripted.add("I keep bees.", user_id=user, request_id="r").source_ids[0])
    with pytest.raises(ConflictError, match="request_id"):
        scripted.add("I row.", user_id=user, request_id="r")


def test_deleting_one_user_leaves_the_other(scripted, user, secret, stored_anywhere):
    scripted.add(
        f"My word is {secret}. " + "Long filler sentence here? " * 60, user_id=user, agent_id="a"
    )
    scripted.add(f"My word is {secret}2.", user_id=user)
    scripted.add("My word is plain.", user_id=f"bo-{secret[5:]}")
    before = list(scripted.list(f"bo-{secret[5:]}", layers=["L0", "L2"]))
    with pytest.raises(InvalidInputError, match="confirm"):
        scripted.delete_bulk(user)
    assert scripted.delete_bulk(user, confirm=True).deleted == 4
    assert not stored_anywhere(secret)
    assert not stored_anywhere(user)
    assert list(scripted.list(f"bo-{secret[5:]}", layers=["L0", "L2"])) == before


def test_deleting_a_session_keeps_what_other_sessions_said(scripted, user, secret, stored_anywhere):
    scripted.add(f"My word is {secret}. I keep bees.", user_id=user, session_id="one")
    scripted.add("I keep bees.", user_id=user, session_id="two")
    scripted.delete_bulk(user, session_ids=["one"], confirm=True)
    assert not stored_anywhere(secret)
    assert contents(scripted.list(user)) == ["I keep bees."]
    assert not scripted.list(user, session_ids=["one"])


def test_a_large_deletion_finds_echoes_with_no_search_for_each(
    scripted, user, secret, stored_anywhere, monkeypatch
):
    for name, value in {"eraser.FEW": 1, "eraser.CHOSEN_BATCH": 1, "echo_search._PAGE": 1}.items():
        monkeypatch.setattr(f"graphmem.write.{name}", value)
    monkeypatch.delattr("graphmem.write.eraser.ByKeywords")
    facts = [f"My word is {secret}.", f"I keep six hives behind the {secret} barn."]
    replies = [f"Your word is {secret}. Hello.", f"Six hives at {secret} barn! Hives hum."]
    for session, role, texts in (("one", "user", facts), ("two", "assistant", replies)):
        said = [{"role": role, "content": text} for text in texts]
        scripted.add(messages=said, user_id=user, session_id=session)
    assert scripted.delete_bulk(user, session_ids=["one"], confirm=True).deleted == 4
    assert not stored_anywhere(secret)
    assert [m.content.strip() for m in scripted.list(user, layers=["L0"])] == [
        "Hives hum.",
        "Hello.",
    ]


def test_other_peoples_nodes_are_never_touched(scripted, user, cypher):
    theirs = "CREATE (:Memory {memory_id: $id})-[:ABOUT]->(:Entity {name: 'Leo', key: $id})"
    cypher(theirs, id=user)
    scripted.add("Mia knows Leo.", user_id=user)
    with pytest.raises(NotFoundError):
        scripted.erase(user)
    scripted.delete_bulk(user, confirm=True)
    found = "MATCH (m:Memory {memory_id: $id})-[:ABOUT]->(e) DETACH DELETE m, e RETURN 1 AS pairs"
    assert cypher(found, id=user) == [{"pairs": 1}]
