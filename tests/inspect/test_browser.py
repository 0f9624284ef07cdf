"""Neo4j Browser, in a real browser."""

import threading
from urllib.parse import urlsplit

import pytest

from graphmem import InvalidInputError, Settings
from graphmem.serve.cli import main
from graphmem.store.local.browser import BrowserSite, fetch_browser
from graphmem.store.local.state import Running
from graphmem.store.named_queries import named_query
from tests.explore.chromium import chromium


@pytest.fixture
def site(connection):
    neo4j = Running(urlsplit(connection["uri"]).port, pid=0)
    with BrowserSite(fetch_browser(Settings.load()), neo4j) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        yield site
        site.shutdown()


@pytest.mark.tools
def test_logging_in_and_running_a_named_query_reaches_no_other_host(
    site, connection, scripted, user
):
    scripted.add("My city is Trondheim.", user_id=user)
    escaped = []

    def stop(route):
        escaped.append(route.request.url)
        route.abort()

    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(90_000)
        page.route(lambda url: urlsplit(url).port != site.server_port, stop)

        def run(text, shown):
            page.locator("#monaco-main-editor").click()
            page.keyboard.insert_text(text)
            page.get_by_test_id("editor-Run").click()
            page.get_by_text(shown).first.wait_for()

        page.goto(site.url)
        page.get_by_test_id("username").fill("neo4j")
        page.get_by_test_id("password").fill(connection["auth"][1])
        page.get_by_test_id("connect").click()
        page.get_by_text("You are connected as user").first.wait_for()
        run(f":param {{app_id: 'default', user_id: '{user}'}}", f'"{user}"')
        run(named_query("profile").text, "My city is Trondheim.")
    assert escaped == []
    assert site.server_address[0] == "127.0.0.1"


def test_a_port_in_use_is_named(site):
    with pytest.raises(InvalidInputError, match=str(site.server_port)):
        BrowserSite(site.jar, site.neo4j, site.server_port)


def test_it_is_only_for_the_local_server(at_the_store, capsys):
    assert main(["db", "browser"]) == 1
    assert "manages the local server" in capsys.readouterr().err
