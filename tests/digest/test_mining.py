import random
from collections import Counter
from datetime import timedelta

import pytest
from attrs import evolve

from benchmarks.digest import score
from benchmarks.digest_histories import generate
from benchmarks.fill import NAMES, SUBJECTS
from graphmem import SyncMemoryClient
from graphmem.digest.agenda import agenda
from graphmem.digest.apart import mine_apart
from graphmem.digest.facts import MOST_EVIDENCE, Fact, evidence_from
from graphmem.digest.mine import mine
from graphmem.digest.phrases import Phrases
from graphmem.digest.rhythm import longest_spell, rhythm_of
from graphmem.digest.speakers import speaker_names
from graphmem.digest.words import Vocabulary
from graphmem.text.periods import around
from tests.digest.story import MONDAY, about, patterns, tell
from tests.scripted import HashEmbedder


def fact(text, kind, day, due=None, unit="day"):
    at = MONDAY + timedelta(day)
    event = due and around(MONDAY + timedelta(due), unit)
    return Fact(
        memory_id=text,
        text=text,
        statement=text,
        kind=kind,
        speaker=None,
        entities=(),
        turns={str(day): at},
        valid_from=at,
        event=event,
        valid_until=event and event.end,
    )


@pytest.mark.parametrize(
    ("days", "worded"),
    [
        ([0, 7, 14], "every week, mostly on Mondays"),
        ([0, 7, 21, 28, 36, 42], "every week, mostly on Mondays"),
        ([1, 3, 8, 10, 15, 17, 22, 24], "2 times a week, mostly on Tuesdays, Thursdays"),
        ([0, 31, 60, 91], "every month"),
        ([0, 10, 20, 31, 40], "about every 10 days"),
        ([0, 1, 2, 3, 5, 6, 7, 8], "almost every day"),
        ([0, 7], None),
        ([0, 1, 2, 3], None),
        ([0, 1, 2, 3, 25, 26, 27, 28], None),
        ([0, 3, 40, 51, 130, 131], None),
    ],
)
def test_rhythms(days, worded):
    rhythm = rhythm_of([(MONDAY + timedelta(day)).date() for day in days])
    assert (rhythm and rhythm.worded(Phrases(chinese=False))) == worded


@pytest.mark.parametrize(
    ("report", "day", "opens"),
    [
        ("I renewed my passport.", 20, "Planned and done"),
        ("I lost my passport photo.", 20, "Overdue"),
        ("I booked a slot to renew my passport.", 19, "Overdue"),
        ("I renewed my passport.", 2, "Overdue"),
        ("I did not renew my passport.", 20, None),
    ],
)
def test_what_became_of_a_plan(report, day, opens):
    facts = [fact("I will renew my passport.", "intention", 1, due=20), fact(report, "event", day)]
    found = [finding.text for finding in agenda(facts, MONDAY + timedelta(30))]
    assert [text.partition(":")[0].partition(",")[0] for text in found] == [opens] * bool(opens)


@pytest.mark.parametrize(
    ("plan", "unit", "late"),
    [
        ("I will repaint the shed.", "day", True),
        ("I have to repaint the shed.", "month", True),
        ("I will repaint the shed.", "month", False),
        ("Maybe I will repaint the shed.", "day", False),
        ("I will talk to you then.", "day", False),
        ("那就周五见！", "day", False),
    ],
)
def test_only_a_commitment_is_overdue(plan, unit, late):
    facts = [fact(plan, "intention", 1, due=20, unit=unit)]
    assert bool(list(agenda(facts, MONDAY + timedelta(40)))) == late


def test_a_day_just_past_is_not_coming_up_next_year():
    plan = fact("I sent the form on January 3, so I need to wait.", "intention", 9, due=368)
    assert list(agenda([plan], MONDAY + timedelta(10))) == []


def test_a_plan_for_late_in_the_year_is_coming_up():
    assert list(agenda([fact("I will marry on December 1.", "intention", 4, due=335)], MONDAY))


def test_a_habit_is_dated_by_its_longest_spell():
    days = [(MONDAY + timedelta(day)).date() for day in [0, *range(100, 112)]]
    assert longest_spell(days) == days[1:]


def labels(group, others=()):
    facts = [fact(text, "fact", day) for day, text in enumerate([*group, *others])]
    return list(Vocabulary(facts).labels(facts[: len(group)]))


def test_labels_are_nouns_and_their_usual_pairs():
    said = ["I finally joined a book club.", "We finally met at the book club."]
    assert labels(said) == ["book club"]
    assert labels(["My cello is old.", "I tuned one cello."]) == ["cello"]


def test_a_word_that_a_large_group_has_to_itself_need_not_be_a_noun():
    said = [f"I meditated {minutes} minutes." for minutes in range(10)]
    others = [f"I waited {minutes} minutes." for minutes in range(40)]
    assert labels(said, others) == ["meditated"]
    assert labels(said[:4], others) == []


@pytest.mark.parametrize(
    ("group", "others", "label"),
    [
        (["个人健康，要紧", "个人健康，第一"], ["个人所得税", "个人简历", "健康证"], "健康"),
        (["3月账单，很贵", "4月账单，未付"], ["5月出差", "6月搬家", "账单呢"], "账单"),
        (["电话详谈", "电话详询", "电话详谈吧"], ["当面详谈", "改日详谈", "电话呢"], "电话"),
        (["跑步完洗澡", "跑步完喝水"], [], "跑步"),
        (["新买助听器，贵", "修理助听器"], ["机器", "听歌"], "助听器"),
    ],
)
def test_a_chinese_label_is_whole_words(group, others, label):
    assert labels(group, others)[0] == label


def test_a_label_mends_a_name_that_the_extractor_cut_short():
    said = [("顾晓岚来了", "顾晓"), ("见顾晓岚", "顾晓"), ("顾晓岚病了", "顾晓岚")]
    facts = [evolve(fact(t, "fact", day), entities=(n,)) for day, (t, n) in enumerate(said)]
    assert list(Vocabulary(facts).labels(facts)) == ["顾晓岚"]


@pytest.mark.parametrize(
    ("said", "name", "own"),
    [
        ("My name is Priya Nair.", "Priya Nair", True),
        ("Hi, I'm Priya, a nurse.", "Priya", True),
        ("我叫Priya。", "Priya", True),
        ("I'm Priya's brother.", "Priya", False),
        ("My sister's name is Priya.", "Priya", False),
        ("我叫Priya去买菜。", "Priya", False),
        ("SMS: I'm Priya, your driver.", "Priya", False),
    ],
)
def test_the_user_is_not_their_own_key_entity(said, name, own):
    facts = [evolve(fact(said, "profile", 0), entities=(name,))]
    for day, text in enumerate(about("Priya"), 1):
        facts.append(evolve(fact(text, "fact", day), entities=("Priya",)))
    assert [found.subject for found in mine(facts, MONDAY)] == ([] if own else ["Priya"])


def test_captions_show_no_habit_and_name_their_owner():
    vector = HashEmbedder().embed(["photo"])[0].astype("float16")
    photos = [fact(f"Photo: Priya at table {day}.", "event", day) for day in range(20)]
    photos = [evolve(photo, entities=("Priya",), vector=vector) for photo in photos]
    assert mine(photos, MONDAY) == []
    said = [evolve(fact(text, "fact", 30), entities=("Priya",)) for text in about("Priya")]
    assert [found.subject for found in mine(photos + said, MONDAY)] == ["Priya"]


def test_a_greeted_speaker_is_no_entity():
    hello = evolve(fact("Hi Sam!", "fact", 0), speaker="Samuel", entities=("Hi Sam", "Hi Fi"))
    assert speaker_names([hello]) == {"Samuel", "Hi Sam"}


def test_another_process_finds_the_same(monkeypatch):
    chance, facts = random.Random(0), []
    for day in range(120):
        subject, name = chance.choice(SUBJECTS[:4]), chance.choice(NAMES[:5])
        said = fact(f"I {' '.join(chance.sample(subject, 4))} with {name}.", "event", day)
        vector = HashEmbedder().embed([said.text])[0].astype("float16")
        facts.append(evolve(said, memory_id=str(day), entities=(name,), vector=vector))
    monkeypatch.setenv("PYTHONHASHSEED", "1")
    here = mine(facts, MONDAY)
    assert {"topic", "key_entity"} <= {finding.kind for finding in here}
    assert mine_apart(facts, MONDAY) == here


def test_evidence_is_capped_and_holds_what_is_quoted():
    members = [fact(f"Fact {day}.", "fact", day) for day in range(100)]
    evidence = evidence_from(members, [members[50]])
    assert len(evidence) == MOST_EVIDENCE
    assert {members[0], members[50], members[-1]} <= set(evidence)


def test_planted_patterns_are_found_and_decoys_are_not(connection, user):
    counts = Counter()
    for seed in (100, 101):  # English and Chinese
        history = generate(seed)
        with SyncMemoryClient(**connection, extractor=history, judge=history) as client:
            some, _ = score(client, history, f"{user}-{seed}")
            for (outcome, _), count in some.items():
                counts[outcome] += count
            assert client.check(f"{user}-{seed}") == []
            for pattern in patterns(client, f"{user}-{seed}"):
                assert len(pattern.sources) > 1
                assert ("。" in pattern.content) == (seed == 101)
    assert counts["found"] >= 9 * counts["missed"]
    assert counts["found"] >= 9 * counts["false"]
    assert counts["found"] > 0


def test_the_default_models_give_patterns(client, user):
    tell(client, user, "I live in Leeds.", "I moved to Porto.", "I moved to Oslo.", every=90)
    tell(client, user, *["I went swimming at the pool today."] * 4, first=200)
    found = {pattern.kind: pattern.content for pattern in client.digest(user).created}
    assert "Oslo" in found["drift"].partition("No longer true")[0]
    assert "every week" in found["habit"]
