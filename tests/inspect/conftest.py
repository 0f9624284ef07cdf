import pytest


@pytest.fixture
def at_the_store(environment, monkeypatch):
    """Points the command line, run in this process, at the shared server."""
    for name in ("GRAPHMEM_URI", "GRAPHMEM_PASSWORD"):
        monkeypatch.setenv(name, environment[name])
