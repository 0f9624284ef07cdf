"""The layout and the manual hold."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import attrs
import pytest

from graphmem import MemoryClient, Settings, SyncMemoryClient
from graphmem.serve.cli import COMMANDS
from graphmem.serve.operations import OPERATIONS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LAYERS = [
    {"errors", "limits", "model", "settings", "ports", "threads"},
    {"text"},
    {"inputs", "results"},
    {"store"},
    {"providers"},
    {"recall"},
    {"write"},
    {"digest", "transfer"},
    {"explore", "client"},
    {"serve", "integrations", "__main__", "__init__"},
]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def test_imports_point_up_the_layout():
    level = {name: index for index, names in enumerate(LAYERS) for name in names}
    for path in (ROOT / "graphmem").rglob("*.py"):
        own = level[path.relative_to(ROOT / "graphmem").parts[0].removesuffix(".py")]
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("graphmem."):
                assert level[node.module.split(".")[1]] <= own, f"{path} imports {node.module}"


def test_a_search_imports_nothing_heavy(environment, user):
    script = f"""
import sys, graphmem.__main__
sys.argv[1:] = ["search", "bees", "--user-id", "{user}"]
graphmem.__main__.main()
print({{"torch", "transformers", "openai", "networkx", "pandas", "fastapi"}} & sys.modules.keys())
"""
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert done.stdout.splitlines()[-1] == b"set()"


def test_the_async_client_has_every_operation():
    def public(cls):
        return {name for name in dir(cls) if not name.startswith("_")}

    assert public(SyncMemoryClient) - public(MemoryClient) == {"close"}


def test_every_command_and_setting_is_documented():
    commands, settings = (
        (ROOT / "docs" / page).read_text("utf-8") for page in ("cli.md", "settings.md")
    )
    assert [n for n in [*OPERATIONS, *COMMANDS] if f"`{n.replace('_', '-')}" not in commands] == []
    assert [name for name in attrs.fields_dict(Settings) if f"`{name}`" not in settings] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere_and_its_examples_run(
    page, environment, tmp_path, monkeypatch
):
    text = page.read_text("utf-8")
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRAPHMEM_SERVER_IDLE_SECONDS", "2")  # the README starts a server
    monkeypatch.setenv("GRAPHMEM_DEFAULT_APP_ID", tmp_path.name)
    for name in ("GRAPHMEM_URI", "GRAPHMEM_PASSWORD"):
        monkeypatch.setenv(name, environment[name])
    exec(compile("\n".join(EXAMPLE.findall(text)), page.name, "exec"), {"__name__": "example"})
