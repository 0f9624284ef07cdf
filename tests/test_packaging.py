import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet"]
ALONE = ["--no-deps", "--no-build-isolation"]


def git(*words, cwd):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(
        ["git", *identity, *words], cwd=cwd, check=True, capture_output=True
    ).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, without anything that git ignores."""
    copy = tmp_path_factory.mktemp("repository")
    git("init", cwd=copy)
    git(f"--work-tree={ROOT}", "add", "--all", cwd=copy)
    git("commit", "--message=copy", cwd=copy)
    git("checkout", ".", cwd=copy)
    return copy


def demo(package, folder, *flags, env=None):
    subprocess.run([*PIP, "install", *ALONE, "--target", folder, package], check=True)
    script = (
        "import graphmem.serve.cli as cli, os; assert os.getcwd() in cli.__file__; exit(cli.main())"
    )
    command = [sys.executable, "-c", script, "demo", *flags]
    return subprocess.run(command, cwd=folder, env=env, check=True, stdout=subprocess.PIPE).stdout


def test_the_wheel_holds_the_tree_and_runs_the_demo_with_no_set_up(repository, tmp_path):
    subprocess.run([*PIP, "wheel", *ALONE, "--wheel-dir", tmp_path, repository], check=True)
    [wheel] = tmp_path.glob("*.whl")
    tracked = git("ls-files", "graphmem", "cypher", cwd=repository).decode().split()
    expected = {name if name.startswith("graphmem/") else f"graphmem/{name}" for name in tracked}
    assert {n for n in zipfile.ZipFile(wheel).namelist() if n.startswith("graphmem/")} == expected
    story = demo(wheel, tmp_path / "site").decode()
    assert all(verdict in story for verdict in ("OVERRIDE", "TEMPORAL", "SKIP"))


def test_the_demo_answers_rightly_when_installed_from_git(repository, tmp_path, environment):
    flags = ["--json", "--uri", environment["GRAPHMEM_URI"]]
    answers = json.loads(demo(f"git+{repository.as_uri()}", tmp_path, *flags, env=environment))
    expected = ["back to Beijing", "上海", "Miso", "peanuts", "subway", "cycle"]
    for word, found in zip(expected, answers, strict=True):
        assert word in found["answer"]["content"]
    assert len(answers[0]["answer"]["evolution_chain"]) == 3
