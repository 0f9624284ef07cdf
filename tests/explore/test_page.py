"""Drives the interactive page in the Chromium that is on PATH."""

import json
import os
import stat
from pathlib import Path

import pytest
from playwright.sync_api import expect

from graphmem.serve.cli import main
from tests.explore.chromium import chromium
from tests.explore.conftest import HOSTILE
from tests.explore.synthetic import large_explorer

pytestmark = pytest.mark.tools

NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def opened(browser, tmp_path):
    """Opens HTML as a file. Any other request, any error and any dialog fails the test."""
    context = browser.new_context(offline=True, viewport={"width": 1200, "height": 760})
    tab, path, trouble = context.new_page(), tmp_path / "page.html", []
    tab.on("request", lambda sent: sent.url == path.as_uri() or trouble.append(sent.url))
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))

    def open_html(html):
        path.write_text(html, encoding="utf-8")
        tab.goto(path.as_uri())
        tab.evaluate(NEXT_FRAME)
        return tab

    yield open_html
    context.close()
    assert trouble == []


def place(tab, text):
    box = tab.locator("canvas").bounding_box()
    x, y = tab.evaluate("text => onScreen(nodes.find(node => node.text === text))", text)
    return x + box["x"], y + box["y"]


def pixels(tab):
    tab.evaluate(NEXT_FRAME)
    return tab.evaluate("canvas.toDataURL()")


def test_pan_zoom_and_click_for_sources(story, opened):
    tab, text = opened(story.explorer.page().html), "我搬到上海了。"
    (x, y), at_first = place(tab, text), pixels(tab)
    tab.mouse.move(300, 300)
    tab.mouse.down()
    tab.mouse.move(340, 320, steps=3)
    tab.mouse.up()
    assert place(tab, text) == pytest.approx((x + 40, y + 20), abs=1)
    assert pixels(tab) != at_first

    scale = tab.evaluate("view.scale")
    tab.mouse.move(x + 40, y + 20)
    tab.mouse.wheel(0, -200)
    tab.evaluate(NEXT_FRAME)
    assert tab.evaluate("view.scale") > scale
    assert place(tab, text) == pytest.approx((x + 40, y + 20), abs=2)
    tab.get_by_text("Show all").click()
    assert pixels(tab) == at_first

    tab.mouse.click(x, y)
    expect(tab.locator("aside h3")).to_have_text(text)
    expect(tab.locator("aside p")).to_contain_text(["2023-03-01", "My city is 上海."])
    tab.get_by_role("button", name="My city is Graz.").click()
    expect(tab.locator("aside h3")).to_have_text("My city is Graz.")


def test_the_slider_travels_in_time(story, opened):
    tab = opened(story.explorer.page().html)
    expect(tab.locator("#count")).to_contain_text("9 of 12 true")
    today = pixels(tab)
    tab.locator("#time").press("Home")
    expect(tab.locator("#date")).to_have_text("2022-01-05")
    expect(tab.locator("#count")).to_contain_text("1 of 12 true")
    assert pixels(tab) != today
    tab.mouse.click(*place(tab, "My city is Graz."))  # not said yet, so not there
    expect(tab.locator("aside h3")).to_have_count(0)


def test_stored_text_stays_text_in_a_notebook(story, opened):
    page = story.explorer.page()
    assert "marzipan" not in page.html and "Quito" not in page.html
    frame = opened('<meta charset="utf-8">' + page._repr_html_()).frame_locator("iframe")
    expect(frame.locator("h1")).to_have_text(f"Memory of {story.user}")
    frame.get_by_role("searchbox").fill("MOTTO")
    frame.locator(".entry").click()
    expect(frame.locator("aside h3")).to_have_text(HOSTILE)
    expect(frame.locator("img, i")).to_have_count(0)


def test_an_empty_scope(story, opened):
    tab = opened(story.client.explore(f"{story.user}-nobody").page().html)
    expect(tab.locator("aside")).to_contain_text("no memories")


def test_any_of_ten_thousand_memories_can_be_clicked(opened):
    tab = opened(large_explorer().page().html)
    expect(tab.locator("#count")).to_contain_text("of 10,001")
    tab.get_by_role("searchbox").fill("plan 4242.")
    tab.locator(".entry").click()
    text = tab.locator("aside h3").inner_text()
    tab.get_by_text("← Back").click()
    tab.mouse.click(*place(tab, text))
    expect(tab.locator("aside p")).to_contain_text("plan 4242.")


@pytest.fixture
def view(environment, monkeypatch, story):
    for name in ("GRAPHMEM_URI", "GRAPHMEM_PASSWORD"):
        monkeypatch.setenv(name, environment[name])
    return lambda *flags: main(["view", "--user-id", story.user, *flags])


def test_view_opens_a_private_file(view, monkeypatch, tmp_path, capsys):
    urls = []
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("webbrowser.open", lambda url: not urls.append(url))
    assert view("--json") == 0
    path = Path(json.loads(capsys.readouterr().out)["page"])
    assert urls == [path.as_uri()] and "Beijing" in path.read_text(encoding="utf-8")
    assert os.name == "nt" or stat.S_IMODE(path.stat().st_mode) == 0o600


def test_view_writes_where_it_is_told(view, tmp_path, capsys):
    assert view("--since", "2024-01-01", "-o", str(tmp_path / "a.html")) == 0
    written = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "Graz" in written and "Beijing" not in written
    assert view("-o", str(tmp_path / "missing" / "a.html")) == 1
    assert "cannot write" in capsys.readouterr().err
