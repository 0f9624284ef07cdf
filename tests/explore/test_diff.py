import json

import pytest

from graphmem import InvalidInputError
from graphmem.serve.operations import to_json
from tests.explore.conftest import BIKE, TRAM
from tests.scripted import contents


def changes(diff):
    return [(contents(change.before), change.after.content) for change in diff.changed]


def test_a_change_skips_the_versions_in_between(story):
    diff = story.client.diff(story.user, since="2022-12-01", until="2024-02-15")
    assert changes(diff) == [(["My city is Beijing."], "My city is Graz.")]
    assert contents(diff.added) == ["I am an only child.", "I have one brother."]
    assert diff.ended == []
    assert json.loads(json.dumps(to_json(diff)))["changed"][0]["after"]["status"] == "current"
    assert "~ My city is Beijing.  ->  My city is Graz." in diff.lines()


def test_an_exception_ends_and_its_baseline_stays(story):
    diff = story.client.diff(story.user, since="2023-07-05", until="2023-07-25")
    assert [memory.memory_id for memory in diff.ended] == [story.ids[TRAM]]
    assert diff.changed == diff.added == []


def test_a_version_is_true_from_its_first_instant(story):
    before = story.client.diff(story.user, since="2024-01-31", until="2024-02-01")
    assert changes(before) == [(["我搬到上海了。"], "My city is Graz.")]
    after = story.client.diff(story.user, since="2024-02-01", until="2024-02-02")
    assert list(after.lines())[1:] == ["Nothing changed."]


def test_the_deleted_and_other_users_stay_out(story):
    added = contents(story.client.diff(story.user, since="2020-01-01").added)
    assert BIKE in added
    assert not {"My secret is marzipan.", "My city is Quito."} & set(added)
    assert not story.client.diff(story.user, since="2020-01-01", agent_ids=["other"]).added


def test_limit_keeps_changes_first_and_counts_the_rest(story):
    diff = story.client.diff(story.user, since="2022-12-01", until="2024-02-15", limit=1)
    assert (len(diff.changed), diff.added, diff.omitted) == (1, [], 2)


def test_one_version_replaces_several(scripted, judge, user):
    scripted.add("I teach maths. I commute by tram.", user_id=user, memory_at="2020-01-01")
    for old in ("I teach maths.", "I commute by tram."):
        judge.rulings[old, "I have retired."] = "negate"
    scripted.add("I have retired.", user_id=user, memory_at="2021-01-01")
    [(before, after)] = changes(scripted.diff(user, since="2020-06-01"))
    assert (sorted(before), after) == (["I commute by tram.", "I teach maths."], "I have retired.")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"since": "2024-01-01", "until": "2023-01-01"}, "later than until"),
        ({"since": "last spring"}, "since"),
        ({"since": None}, "since"),
        ({"since": "2020-01-01", "limit": 0}, "limit"),
    ],
)
def test_bad_arguments(story, arguments, cause):
    with pytest.raises(InvalidInputError, match=cause):
        story.client.diff(story.user, **arguments)
