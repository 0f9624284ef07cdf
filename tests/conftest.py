import os
import shutil
import time
import uuid
from pathlib import Path

import hypothesis
import neo4j
import pytest

from graphmem import Settings, SyncMemoryClient
from graphmem.store.local import java
from graphmem.store.local.jars import fetch_jars
from graphmem.store.local.server import LocalServer
from tests.scripted import ScriptedExtractor, ScriptedJudge

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--lts", action="store_true", help="run on Neo4j 5.26, with this machine's Java"
    )
    parser.addoption("--storage-dir", help="use this folder's server, and leave it running")


def pytest_configure(config):
    # The developer's own settings must not reach a test, nor a test their store.
    for name in list(os.environ):
        if name.startswith("GRAPHMEM_") and name not in (
            "GRAPHMEM_CACHE_DIR",
            "GRAPHMEM_MAVEN_MIRROR",
        ):
            del os.environ[name]
    os.environ["GRAPHMEM_CONFIG_FILE"] = os.devnull


def keep_state_in(folder, monkeypatch):
    monkeypatch.setattr("platformdirs.user_state_path", lambda name: folder / name)
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))


@pytest.fixture(scope="session", autouse=True)
def _private_state(tmp_path_factory):
    """Any erasure looks through the hooks' folders, which must not be the developer's."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        keep_state_in(tmp_path_factory.mktemp("state"), monkeypatch)
        yield


def start_lts(home):
    settings, port = Settings.load(), java.free_port()
    lock = Path(__file__).with_name("neo4j-5.26.30.lock")
    jars = fetch_jars(settings.cache_dir, settings.maven_mirror, lock)
    assert shutil.which("java"), "--lts needs Java 17 or 21 on PATH"
    release = java.Release(
        Path(shutil.which("java")), [], ["org.neo4j.server.CommunityEntryPoint"], {}
    )
    process = java.launch(home, release, jars, port, "1g", "256m")
    while not java.accepts(port):
        assert process.poll() is None, "Neo4j 5.26 did not start"
        time.sleep(0.2)
    return process, port


@pytest.fixture(scope="session")
def connection(request, tmp_path_factory):
    """`uri` and `auth` of the real server that the tests share. The URI is a routing one."""
    folder = tmp_path_factory.mktemp("store")
    if request.config.getoption("--lts"):
        process, port = start_lts(folder)
        yield {
            "uri": f"neo4j://127.0.0.1:{port}",
            "auth": ("neo4j", (folder / "password").read_text()),
        }
        process.kill()
        process.wait()
        return
    shared = request.config.getoption("--storage-dir")
    server = LocalServer(Settings.load(storage_dir=shared or folder))
    yield {"uri": f"neo4j://127.0.0.1:{server.start().port}", "auth": server.auth}
    server.leave()
    if not shared:
        server.stop()


@pytest.fixture(scope="session")
def environment(connection):
    """Variables that point another process at the shared server."""
    return os.environ | {
        "GRAPHMEM_URI": connection["uri"],
        "GRAPHMEM_PASSWORD": connection["auth"][1],
    }


@pytest.fixture(scope="session")
def driver(connection):
    with neo4j.GraphDatabase.driver(
        **connection, telemetry_disabled=True, notifications_min_severity="OFF"
    ) as driver:
        yield driver


@pytest.fixture(scope="session")
def cypher(driver):
    return lambda query, **values: [
        row.data() for row in driver.execute_query(query, values).records
    ]


@pytest.fixture(scope="session")
def client(connection):
    """The default models."""
    with SyncMemoryClient(**connection) as client:
        yield client


@pytest.fixture
def judge():
    return ScriptedJudge()


@pytest.fixture
def scripted(connection, judge):
    """The real store and embedder, with verdicts that the test controls."""
    with SyncMemoryClient(**connection, extractor=ScriptedExtractor(), judge=judge) as client:
        yield client


@pytest.fixture
def user():
    return f"user-{uuid.uuid4().hex}"


@pytest.fixture
def folder(tmp_path):
    """A storage folder of the test's own, whose server is stopped afterwards."""
    yield tmp_path / "memory"
    LocalServer(Settings.load(storage_dir=tmp_path / "memory")).stop()


@pytest.fixture
def stored_anywhere(cypher):
    """Whether any property of any node or relationship holds the word."""

    def holds(word):
        nodes = cypher("MATCH (n) RETURN n {.*, embedding: null} AS all")
        edges = cypher("MATCH ()-[r]->() RETURN properties(r) AS all")
        return word.lower() in str(nodes + edges).lower()

    return holds
