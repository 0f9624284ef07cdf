import json
import stat
import threading
from pathlib import Path

import pytest

from graphmem import (
    ConflictError,
    InvalidInputError,
    NotFoundError,
    StoreFormatError,
    SyncMemoryClient,
)
from graphmem.serve.operations import to_json
from graphmem.transfer import export, rebuild, restore
from tests.digest.story import about, tell
from tests.scripted import contents

LONG = " ".join(f"Shelf {number} of the archive holds river maps." for number in range(60))


def live(client, judge, user):
    """A scope with every verdict, undoings, erasures, patterns, a long turn and a pending one."""
    judge.rulings |= {
        ("I play cello.", "I play cello in a quartet."): "merge",
        ("I eat meat.", "I am vegan this week."): "temporal",
        ("I own a Volvo.", "I own a Saab."): "conflict",
        ("I own a Volvo.", "I wash the Volvo."): "supplement",
        ("I smoke.", "I do not smoke."): "negate",
    }
    said = ["My city is Oslo.", "My city is Lima.", "I smoke. I play cello. I eat meat."]
    said += ["I play cello in a quartet.", "I am vegan this week.", "I own a Volvo."]
    said += ["I own a Saab.", "I wash the Volvo.", "I do not smoke.", "我住在上海。\u2028'}) //"]
    for day, text in enumerate(said, 10):
        at = f"2024-01-{day}T08:00:00.5"
        client.add(text, user_id=user, memory_at=at, session_id=f"s{day % 2}", metadata={"n": day})
    client.add("I own a Saab.", user_id=user, memory_at="2024-01-16T08:00:00.25")  # said sooner
    tell(client, user, *about("Priya")[:3], *about("Tomas")[:3], session_id="people")
    patterns = client.digest(user).created
    client.erase(next(p.memory_id for p in patterns if p.content.startswith("Priya")))
    client.undo(client.add("My city is Riga.", user_id=user).decisions[0].verdict_id)
    client.delete(client.add("I went to Bergen yesterday.", user_id=user).memories[0].memory_id)
    client.erase(client.add("My pin is zebra. I knit.", user_id=user).memories[0].memory_id)
    client.erase(client.add("My code is yak.", user_id=user).memories[0].memory_id)
    turns = [{"role": "user", "content": "Any maps?", "id": "m1", "name": "Ada"}]
    client.add(messages=[*turns, {"role": "assistant", "content": LONG}], user_id=user)
    client.add_raw("My city is Quito.", user_id=user)


def answers(client, user):
    """With a limit that gathers the whole scope: an index breaks ties at its cut as it likes."""
    asked = [("Which city?", None), ("Which city?", "2024-01-10T12:00"), ("river maps", None)]
    return [
        [(hit.memory_id, hit.content, hit.status, contents(hit.evolution_chain)) for hit in hits]
        for query, as_of in asked
        for hits in [client.search(query, user, as_of=as_of, limit=50).hits[:3]]
    ], to_json(client.profile(user))


def records_in(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.fixture
def backup(scripted, user, tmp_path):
    scripted.add("My city is Oslo.", user_id=user, memory_at="2024-01-05")
    scripted.add("My city is Lima.", user_id=user, memory_at="2024-02-05")
    return scripted.export(tmp_path / "backup.jsonl", user).path


def test_a_restored_scope_has_the_same_graph_and_answers(
    scripted, judge, user, graph, tmp_path, monkeypatch
):
    monkeypatch.setattr(export, "PAGE", 4)
    monkeypatch.setattr(restore, "RECORDS_A_TRANSACTION", 30)
    live(scripted, judge, user)
    scripted.add("My desk is tidy.", user_id=user, agent_id="work")
    before = graph(user), graph(user, "work"), answers(scripted, user)
    saved = scripted.export(tmp_path / "all.jsonl", user)
    records = records_in(saved.path)
    assert {r["type"] for r in records if r["record"] == "edge"} == set(
        "SUPERSEDES DERIVED_FROM FOLLOWS SUPPLEMENTS EXCEPTION_TO CONFLICTS_WITH".split()
    )
    assert b"zebra" not in saved.path.read_bytes()
    assert stat.S_IMODE(saved.path.stat().st_mode) == 0o600

    scripted.delete_bulk(user, confirm=True)
    result = scripted.import_file(saved.path)
    assert (result.scopes, result.added, result.pending) == (2, saved.memories, 1)
    assert set(graph(user)) ^ set(before[0]) == set()
    assert (graph(user), graph(user, "work"), answers(scripted, user)) == before
    assert scripted.check(user) == []

    again = scripted.import_file(saved.path)
    assert (again.added, again.already_stored, graph(user)) == (0, saved.memories, before[0])

    scripted.digest(user)
    [not_erased] = scripted.list(user, kind="key_entity")
    assert not_erased.content.startswith("Tomas")

    # Life goes on: the pending turn is judged, and a replayed message is known.
    [quito] = scripted.distill(user).memories
    assert contents(quito.evolution_chain)[1:] == ["My city is Lima.", "My city is Oslo."]
    replayed = [{"role": "user", "content": "Any maps?", "id": "m1"}]
    scripted.add(messages=[*replayed, {"role": "user", "content": "Thanks?"}], user_id=user)
    assert contents(scripted.list(user, layers=["L0"])).count("Any maps?") == 1
    assert scripted.check(user) == []


def test_format_1_still_opens(scripted):
    """The file is as it was first released. Never write it afresh."""
    try:
        scripted.import_file(Path(__file__).with_name("format-1.jsonl"))
        [home] = scripted.search("Which city?", "format-1", kind="profile", limit=1).hits
        assert contents(home.evolution_chain) == ["My city is Lima.", "My city is Oslo."]
        assert scripted.check("format-1") == []
    finally:
        scripted.delete_bulk("format-1", confirm=True)


@pytest.mark.parametrize(("embedder", "embedded"), [(None, 0), ("another", 2)])
def test_vectors_are_reused_only_from_the_same_embedder(
    scripted, user, backup, write, monkeypatch, embedder, embedded
):
    header, *rest = records_in(backup)
    header["embedder"] = embedder or header["embedder"]
    scripted.delete_bulk(user, confirm=True)
    turns, embed = [], rebuild.embed_turns
    monkeypatch.setattr(rebuild, "embed_turns", lambda s, t: turns.extend(t) or embed(s, t))
    scripted.import_file(write((header, *rest)))
    assert len(turns) == embedded
    assert contents(scripted.search("Where do I live?", user, limit=1).hits) == ["My city is Lima."]


def test_a_scope_that_moved_on_is_left_alone(scripted, user, backup, graph):
    [riga] = scripted.add("My city is Riga.", user_id=user).memories
    scripted.delete(riga.memory_id)
    before = graph(user)
    assert scripted.import_file(backup).added == 0
    assert graph(user) == before


def test_what_was_erased_is_not_brought_back(scripted, user, backup, graph):
    scripted.erase(scripted.profile(user)[0].memory_id)
    before = graph(user)
    with pytest.raises(ConflictError, match="nothing was imported"):
        scripted.import_file(backup)
    assert graph(user) == before


def test_a_writer_that_gets_in_stops_a_restore(scripted, user, backup, monkeypatch):
    scripted.delete_bulk(user, confirm=True)
    monkeypatch.setattr(restore, "RECORDS_A_TRANSACTION", 4)
    rows_of = restore.rows_of

    def interrupted(*arguments):
        if scripted.list(user, layers=["L0"]):
            scripted.add_raw("My city is Riga.", user_id=user)
        return rows_of(*arguments)

    monkeypatch.setattr(restore, "rows_of", interrupted)
    with pytest.raises(ConflictError, match="was written to while"):
        scripted.import_file(backup)
    assert "My city is Riga." in contents(scripted.list(user, layers=["L0"]))


def test_ids_choose_among_scopes(scripted, user, tmp_path):
    for name in ("a", "b"):
        scripted.add(f"My name is {name}.", user_id=name, app_id=user)
    path = scripted.export(tmp_path / "app.jsonl", app_id=user).path
    for name in ("a", "b"):
        scripted.delete_bulk(name, app_id=user, confirm=True)
    with pytest.raises(NotFoundError, match="keeps its own"):
        scripted.import_file(path, "c")
    scripted.import_file(path, "b")
    assert [scope.user_id for scope in scripted.list_scopes(app_id=user)] == ["b"]


def test_an_export_is_a_snapshot_while_others_write(scripted, user, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "PAGE", 2)
    scripted.add("My floor is 0.", user_id=user)

    def climb():
        for floor in range(1, 12):
            scripted.add(f"My floor is {floor}.", user_id=user)

    writer = threading.Thread(target=climb)
    writer.start()
    snapshots = []
    while not snapshots or writer.is_alive():
        snapshots.append(records_in(scripted.export(tmp_path / "live.jsonl", user).path))
    for records in snapshots:
        facts = [r["status"] for r in records if r.get("layer") == "L2_PROFILE"]
        assert facts == ["superseded"] * (len(facts) - 1) + ["current"]
        assert sum(r["record"] == "verdict" for r in records) == len(facts)
        assert sum(r.get("type") == "SUPERSEDES" for r in records) == len(facts) - 1


def test_a_failed_export_leaves_the_old_file(scripted, user, backup, monkeypatch):
    old = backup.read_bytes()
    with pytest.raises(NotFoundError, match="no scope has user_id"):
        scripted.export(backup, f"{user}-misspelt")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InvalidInputError, match="No space left"):
        scripted.export(backup, user)
    assert backup.read_bytes() == old
    assert list(backup.parent.iterdir()) == [backup]


def test_bad_paths_are_named(scripted, user, backup):
    for path in (backup.parent, backup.parent / "no" / "file", None, ""):
        with pytest.raises(InvalidInputError, match=r"cannot write|must name a file"):
            scripted.export(path, user)
        with pytest.raises(InvalidInputError, match=r"cannot read|must name a file"):
            scripted.import_file(path)


def test_a_cut_file_is_refused_wherever_it_is_cut(scripted, user, backup, write):
    scripted.delete_bulk(user, confirm=True)
    whole, lines = backup.read_bytes(), backup.read_bytes().splitlines(keepends=True)
    cuts = [whole[:size] for size in range(20, len(whole) - 1, 499)]
    cuts += [b"".join(lines[:count]) for count in range(1, len(lines))]
    cuts += [b"".join(lines[:gap] + lines[gap + 1 :]) for gap in range(len(lines))]
    for cut in [*cuts, whole + whole]:
        with pytest.raises(InvalidInputError, match=r"line \d+"):
            scripted.import_file(write(cut))
    assert not scripted.list(user, layers=["L0"])
    assert scripted.import_file(write(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n\r\n"))).added


def test_a_bad_record_is_named_and_nothing_is_stored(scripted, user, backup, write, graph):
    other = scripted.add("My city is Bern.", user_id=f"{user}-other").memories[0].memory_id
    theirs = graph(f"{user}-other")
    scripted.delete_bulk(user, confirm=True)
    faults = [
        ({"layer": "L2_PROFILE"}, {"layer": "Store"}, "memory.layer"),
        ({"layer": "L2_PROFILE"}, {"scope": "abc"}, "extra fields"),
        ({"layer": "L2_PROFILE"}, {"content": 7}, "must be text"),
        ({"layer": "L2_PROFILE"}, {"content": None}, "missing"),
        ({"layer": "L2_PROFILE"}, {"memory_at": "2024-01-05"}, "no time zone"),
        ({"layer": "L2_PROFILE"}, {"vector": "AADAfw=="}, "not finite"),
        ({"layer": "L2_PROFILE"}, {"metadata": [1]}, "metadata"),
        ({"layer": "L0_RAW"}, {"position": 1 << 24}, "position"),
        ({"type": "SUPERSEDES"}, {"type": "IN"}, "edge.type"),
        ({"type": "SUPERSEDES"}, {"end": other}, "not an earlier memory of this scope"),
        ({"type": "DERIVED_FROM"}, {"type": "FOLLOWS"}, "cannot join"),
        ({"record": "verdict"}, {"links": [["RETIRED", other]]}, "not an earlier memory"),
        ({"record": "verdict"}, {"links": [["OF", other]]}, "verdict.links"),
        ({"record": "scope"}, {"user_id": ""}, "user_id"),
        ({"record": "scope"}, {"record": "store"}, "must be one of"),
    ]
    for like, change, complaint in faults:
        records = records_in(backup)
        index = next(i for i, record in enumerate(records) if like.items() <= record.items())
        records[index] |= change
        with pytest.raises(InvalidInputError, match=f"line {index + 1}: .*{complaint}"):
            scripted.import_file(write(tuple(records)))
    *records, end = records_in(backup)
    edge = next(record for record in records if record.get("type") == "SUPERSEDES")
    with pytest.raises(InvalidInputError, match="forks the chain"):
        scripted.import_file(write((*records, edge, end | {"records": len(records) + 1})))
    with pytest.raises(ConflictError, match="another scope"):
        scripted.import_file(write(backup.read_text().replace(edge["end"], other)))
    with pytest.raises(StoreFormatError, match="upgrade graphmem"):
        scripted.import_file(write((records[0] | {"version": 99, "new": 1}, *records[1:], end)))
    assert not scripted.list(user, layers=["L0"])
    assert graph(f"{user}-other") == theirs


def test_the_whole_store_moves_to_an_empty_one(client, user, tmp_path, folder):
    client.add("I live in Beijing.", user_id=user, memory_at="2024-01-05")
    client.add("我搬到上海了。", user_id=user, memory_at="2025-03-01")
    client.export(tmp_path / "mine.jsonl", user)
    with SyncMemoryClient(storage_dir=folder) as fresh:
        fresh.import_file(tmp_path / "mine.jsonl")
        here, there = (c.search("Where does she live?", user) for c in (client, fresh))
        assert here.hits and there.context() == here.context()
        assert fresh.check() == []
        fresh.export(tmp_path / "store.jsonl")
    assert records_in(tmp_path / "store.jsonl")[1:] == records_in(tmp_path / "mine.jsonl")[1:]
