"""Patterns in search results."""

import pytest

from tests.digest.story import tell
from tests.scripted import contents

ENDINGS = """before work|with Ines|in the rain|at the lido|after lunch|for an hour|in the cold lane
alone|with new goggles|at dawn|very slowly|until closing|with the club|in the deep end"""


@pytest.fixture
def swimmer(client, user):
    endings = ENDINGS.replace("\n", "|").split("|")
    tell(client, user, *(f"I went swimming {ending} today." for ending in endings))
    return user


def test_patterns_push_out_no_answer_and_come_when_asked_for(client, swimmer):
    before = client.search("Who did I swim with?", swimmer).hits
    [habit] = [made for made in client.digest(swimmer).created if made.kind == "habit"]
    assert contents(client.search("Who did I swim with?", swimmer).hits) == contents(before)
    assert habit.content in contents(client.search("How often do I swim?", swimmer).hits)
    assert habit.content in contents(client.search("Who did I swim with?", swimmer, limit=30).hits)
