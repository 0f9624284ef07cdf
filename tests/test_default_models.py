"""The real extractor, judge and embedder, on faults that other memory systems have shipped."""

import asyncio
from datetime import UTC, datetime

import pytest

from graphmem import MemoryClient, SyncMemoryClient
from tests.scripted import contents


@pytest.fixture
def after(client, user):
    """Adds statements in order, and returns the current facts, oldest first."""

    def add(*statements):
        for statement in statements:
            assert not client.add(statement, user_id=user).pending
        return contents(client.list(user))[::-1]

    return add


def chat(*turns):
    roles = ["user", "assistant"] * len(turns)
    return [{"role": role, "content": text} for role, text in zip(roles, turns, strict=False)]


def test_the_opening_example(client, user):
    client.add(content="I live in Beijing.", user_id=user, memory_at="2024-01-05")
    client.add(content="我搬到上海了。", user_id=user, memory_at="2025-03-01")
    result = client.search(query="Where does she live?", user_id=user)
    assert contents(result.memories.profile[0].evolution_chain) == [
        "我搬到上海了。",
        "I live in Beijing.",
    ]
    assert "[2025-03-01, user] 我搬到上海了。" in result.context()
    then = client.search(query="Where does she live?", user_id=user, as_of="2024-06-01")
    assert contents(then.memories.profile) == ["I live in Beijing."]


def test_the_async_client_runs_dual_mems_quick_start(connection, user):
    async def main():
        client = MemoryClient(**connection, mode="system1")
        await client.add(content="我最爱的编程语言是 Java，已经用了5年。", user_id=user)
        result = await client.search(query="用户的编程语言偏好", user_id=user)
        listed = [memory async for memory in await client.list(user_id=user)]
        await client.aclose()
        return result, listed

    result, listed = asyncio.run(main())
    assert "Java" in result.memories.profile[0].content
    assert listed


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I work at Norvik Tools", "I now work at Pellam Bank"),
        ("I love olives", "I can't stand olives"),
        ("My dose is 15 mg", "My dose is now 50 mg"),
        ("用户住在深圳", "我搬到北京了"),
    ],
)
def test_a_change_leaves_one_current_value(after, client, user, old, new):
    assert after(old, new) == [new]
    assert contents(client.search(old, user).hits) == [new]
    assert contents(client.list(user)[0].evolution_chain) == [new, old]


@pytest.mark.parametrize(
    "statements",
    [
        ["Ines owns a kayak", "Ines plays oboe", "Ines lent Tom a ladder"],
        ["I speak Finnish.", "I speak Korean.", "My brother speaks Dutch."],
        ["I live in Ghent.", "My sister moved to Porto.", "I'd love to live in Kyoto one day."],
        ["我对芒果过敏。", "我对青霉素过敏。", "我养了一只猫。"],
    ],
)
def test_compatible_facts_all_stay(after, statements):
    assert after(*statements) == statements


def test_facts_out_of_date_order(client, user):
    client.add("I live in Oslo", user_id=user, memory_at="2025-01-01")
    client.add("I live in Graz", user_id=user, memory_at="2021-01-01")
    assert contents(client.profile(user)) == ["I live in Oslo"]
    assert contents(client.search("home", user, as_of="2022-01-01").hits) == ["I live in Graz"]


def test_a_repeat_in_other_words_adds_nothing(after):
    assert after("I'm allergic to walnuts.", "I have a walnut allergy.") == [
        "I'm allergic to walnuts."
    ]


def test_relative_dates_follow_the_time_and_zone_of_speaking(connection, client, user):
    [sold] = client.add("I sold my bike yesterday", user_id=user, memory_at="2022-03-01").memories
    assert sold.event_from == sold.valid_from == datetime(2022, 2, 28, tzinfo=UTC)
    assert "2022-02-28" in sold.content
    with SyncMemoryClient(**connection, timezone="Asia/Shanghai") as local:
        said = local.add("我打算下周去苏州看评弹。", user_id=user, memory_at="2024-03-03T20:00:00Z")
    assert said.memories[0].kind == "intention"
    assert "2024-03-11 to 2024-03-17" in said.memories[0].content


def test_the_same_event_on_two_days_is_two_events(client, user):
    for day in ("2024-05-01", "2024-05-08"):
        client.add("I went swimming today.", user_id=user, memory_at=day)
    assert len(client.list(user)) == 2


def test_the_assistants_words_are_not_facts(client, user):
    long_reply = "Here is more about tides. " * 230 + "I grew up in Perth."
    assert (
        client.add(messages=chat("Tell me about tides?", long_reply), user_id=user).memories == []
    )


def test_small_talk_code_and_our_own_block_make_no_facts(after, client, user):
    after("I keep bees.")
    block = client.search("bees", user).context()
    code = "```python\n# I live in Rome\nprint('My name is Otto')\n```"
    for text in ("ok", "thanks", "好的，谢谢", "Where do I live?", block, code):
        system = {"role": "system", "content": "The user is a pilot."}
        assert client.add(messages=[system, *chat(text)], user_id=user).decisions == []
    assert not any("relevant-memories" in t.content for t in client.list(user, layers=["L0"]))


@pytest.mark.parametrize(
    ("turns", "facts"),
    [
        (
            ["I live in Ghent and work at Tessel Labs."],
            ["I live in Ghent.", "I work at Tessel Labs."],
        ),
        (["Hi!", "Where do you live?", "Ghent."], ["I live in Ghent."]),
        (["Hi!", "How is your sister?", "She works as a vet."], ["My sister works as a vet."]),
        (["I'm coeliac, what can I bake?"], ["I'm coeliac"]),
        (["My locker code is 5512.", "Noted.", "Actually, forget that."], []),
    ],
)
def test_claims_stand_alone(client, user, turns, facts):
    client.add(messages=chat(*turns), user_id=user)
    assert contents(client.list(user))[::-1] == facts


def test_forgetting_by_name_spares_the_rest(after):
    assert after("My salary is 70k.", "I play oboe.", "Please forget my salary.") == [
        "I play oboe."
    ]


def test_named_speakers_are_kept_apart(client, user):
    said = [("Ada", "I live in Oslo."), ("Bo", "I live in Graz."), ("Ada", "I moved to Lyon.")]
    client.add(messages=[{"role": "user", "name": n, "content": t} for n, t in said], user_id=user)
    assert contents(client.list(user)) == ["Ada: I moved to Lyon.", "Bo: I live in Graz."]


def test_a_like_fact_in_another_language_is_no_repeat(client, user):
    for text in ("I'm allergic to peanuts.", "我对腰果过敏。", "I like coffee.", "我喜欢喝茶。"):
        assert client.add(text, user_id=user).memories
