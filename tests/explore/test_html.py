from xml.etree import ElementTree

import attrs

from graphmem.model import WriteResult
from graphmem.results import Page, SearchResult
from tests.explore.conftest import HOSTILE


def shown(value):
    """The text of a value's HTML, which must be well formed and of our own tags only."""
    root = ElementTree.fromstring(value._repr_html_())
    tags = {"div", "span", "b", "table", "thead", "tbody", "tr", "th", "td"}
    assert {element.tag for element in root.iter()} <= tags
    assert "mathjax_ignore" in root.get("class")
    return " ".join(root.itertext())


def test_every_result_shows_its_text_as_text(story):
    client, key = story.client, story.ids[HOSTILE]
    found = client.search("motto", story.user)
    for value in (
        client.get(key),
        client.explain(key),
        client.list(story.user),
        client.profile(story.user),
        client.diff(story.user, since="2024-02-15"),
        story.said[HOSTILE],
        WriteResult(["a"], pending=["a"], error=HOSTILE),
        attrs.evolve(story.said[HOSTILE].decisions[0], judge=HOSTILE),
        attrs.evolve(client.get(key), content="x", metadata={"note": "<script>"}),
        found,
        found.hits[0],
    ):
        assert HOSTILE in shown(value)


def test_history_verdicts_and_conflicts_are_shown(story):
    text = shown(story.client.explain(story.ids["我搬到上海了。"]))
    for part in ("ADD + OVERRIDE", "SKIP", "My city is 上海.", "2023-03-01 to 2024-02-01"):
        assert part in text
    assert "was: My city is Beijing." in shown(story.client.search("city", story.user))
    assert "conflicts with: I have one brother." in shown(story.client.list(story.user))


def test_long_results_are_cut_and_fetch_nothing(story):
    memory = attrs.evolve(story.client.get(story.ids[HOSTILE]), content="word " * 40_000)
    fetched = []
    text = shown(Page([memory] * 500, "cursor", fetched.append))
    assert "and 450 more" in text and "200,000 characters" in text
    assert len(text) < 50_000 and not fetched


def test_empty_results_say_so():
    assert shown(SearchResult([])) == "No hits."
    assert shown(Page([])) == "No memories."


def test_the_page_leaves_a_deleted_fact_out_of_its_turn(scripted, user):
    pin, _ = scripted.add("My pin is marzipan. I keep bees.", user_id=user).memories
    scripted.delete(pin.memory_id)
    html = scripted.explore(user).page().html
    assert html.count("I keep bees.") == 2 and "marzipan" not in html
