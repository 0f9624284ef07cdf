"""Undoing a delete never leaves two heads."""

import pytest

from graphmem import ConflictError
from tests.scripted import contents


@pytest.fixture
def deletion(scripted, user):
    [oslo] = scripted.add("My city is Oslo.", user_id=user, memory_at="2022-01-01").memories
    return scripted.delete(oslo.memory_id).verdict_id


@pytest.mark.parametrize(("city", "year"), [("Graz", 2023), ("Graz", 2021), ("Oslo", 2023)])
def test_it_is_refused_while_a_rival_stands(scripted, user, deletion, city, year):
    rival = scripted.add(f"My city is {city}.", user_id=user, memory_at=f"{year}-01-01")
    scripted.add("I keep bees.", user_id=user)
    with pytest.raises(ConflictError, match=rival.memories[0].memory_id):
        scripted.undo(deletion)
    scripted.undo(rival.decisions[0].verdict_id)
    assert scripted.undo(deletion).undone
    assert contents(scripted.list(user)) == ["I keep bees.", "My city is Oslo."]


def test_only_one_of_two_deleted_rivals_comes_back(scripted, user, deletion):
    second = scripted.delete(scripted.add("My city is Graz.", user_id=user).memories[0].memory_id)
    scripted.undo(deletion)
    with pytest.raises(ConflictError):
        scripted.undo(second.verdict_id)


def test_what_stood_beside_it_before_is_no_rival(scripted, judge, user):
    judge.rulings["My pet is a cat.", "My pet is a dog."] = "supplement"
    cat, _ = scripted.add("My pet is a cat. My pet is a dog.", user_id=user).memories
    judge.rulings.clear()
    scripted.undo(scripted.delete(cat.memory_id).verdict_id)
    assert len(scripted.list(user)) == 2
