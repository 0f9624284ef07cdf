"""These need a CJK font, such as Debian's fonts-wqy-microhei."""

import itertools

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from graphmem import InvalidInputError, NotFoundError
from graphmem.explore import fonts
from tests.explore.conftest import BIKE, HOSTILE, TRAM
from tests.explore.synthetic import large_explorer

# matplotlib warns of each glyph that it draws as a box.
pytestmark = [pytest.mark.filterwarnings("error::UserWarning"), pytest.mark.tools]


def read(picture):
    """Draws the picture, checks that every label is whole and uncovered, and returns the text."""
    FigureCanvasAgg(picture).draw()
    labels = [text for axes in picture.axes for text in axes.texts if text.get_text()]
    boxes = [(text.get_text(), text.get_window_extent().padded(-1)) for text in labels]
    for text, box in boxes:
        assert picture.bbox.contains(*box.min) and picture.bbox.contains(*box.max), text
    for (text, box), (other, other_box) in itertools.combinations(boxes, 2):
        assert not box.overlaps(other_box), (text, other)
    return "\n".join(text for text, _ in boxes)


def test_evolution_runs_oldest_first(story):
    text = read(story.explorer.evolution())
    assert "3 versions" in text and text.count("OVERRIDE") == 2
    assert text.index("Beijing") < text.index("我搬到上海了。") < text.rindex("Graz")
    assert read(story.explorer.evolution(story.ids["My city is Beijing."])) == text
    assert read(story.explorer.evolution(query="Which city?")) == text


def test_evolution_shows_exceptions_and_conflicts(story):
    text = read(story.explorer.evolution(story.ids[TRAM]))
    assert BIKE in text and "exception · ended" in text
    text = read(story.explorer.evolution(story.ids["I have one brother."]))
    assert "I am an only child." in text and "conflict · current" in text


def test_provenance(story):
    text = read(story.explorer.provenance(story.client.get(story.ids["我搬到上海了。"])))
    for part in ("2 turns", "My city is 上海.", "SKIP", "It replaced: My city is", "Replaced by"):
        assert part in text
    assert "DELETE" in read(story.explorer.provenance(story.ids["My secret is marzipan."]))
    assert "Taken from it" in read(story.explorer.provenance(story.said[BIKE].source_ids[0]))


def test_neighbourhood(story):
    text = read(story.explorer.neighbourhood("priya"))
    assert "4 memories, 2 other entities" in text and "Tomas" in text


def test_topics_leave_out_what_was_deleted(story):
    text = read(story.explorer.topics())
    assert "12 memories" in text and "marzipan" not in text


def test_text_is_never_mathtext(story):
    assert r"$\bad{$" in read(story.explorer.provenance(story.ids[HOSTILE]))


def test_odd_text_stays_inside_its_card(scripted, user):
    for text in ("I " + "W" * 300, "I say\x07\u202e\tthis", "我喜欢" + "很长的句子，" * 60):
        [memory] = scripted.add(text, user_id=user).memories[:1]
        explorer = scripted.explore(user)
        assert text[:2] in read(explorer.provenance(memory))
        assert text[:2] in read(explorer.evolution(memory))


def test_without_a_font_there_is_a_warning_and_no_box(story, monkeypatch, request):
    monkeypatch.setattr(fonts, "installed_fonts", list)
    fonts._family_for.cache_clear()
    request.addfinalizer(fonts._family_for.cache_clear)
    with pytest.warns(fonts.MissingFontWarning, match="Noto Sans CJK"):
        picture = story.explorer.evolution()
    assert "[U+6211]" in read(picture)


def test_ten_thousand_memories_stay_readable():
    explorer = large_explorer()
    assert "10,001 memories, 200 topics" in read(explorer.topics())
    assert "988 earlier rows" in read(explorer.evolution())
    assert "and 3,324 more" in read(explorer.neighbourhood("Hub"))
    assert "and 811 more" in read(explorer.provenance("pattern"))


def test_what_cannot_be_drawn_is_explained(story):
    explorer, nobody = story.explorer, story.client.explore(f"{story.user}-nobody")
    [foreign] = story.client.list(f"{story.user}-neighbour")
    for call, error, cause in [
        (lambda: explorer.neighbourhood("Pryia"), NotFoundError, "closest are 'Priya'"),
        (lambda: explorer.evolution("where I live"), NotFoundError, "query="),
        (lambda: explorer.provenance(foreign), NotFoundError, "no memory in this view"),
        (lambda: explorer.provenance(7), InvalidInputError, "must be text"),
        (explorer.provenance, InvalidInputError, "either"),
        (nobody.evolution, NotFoundError, "no facts"),
        (nobody.topics, NotFoundError, "no facts"),
    ]:
        with pytest.raises(error, match=cause):
            call()
