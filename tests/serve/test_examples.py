"""The scripts in examples/, with the default models."""

import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
PRINTED = {
    "basics.py": ["Now: 我搬到上海了。", "In June 2024: I live in Beijing.", "peanuts"],
    "cli.py": ["Best hit: My cat is called Miso.", "deleted: 2"],
    "dual_mode.py": ["Pattern:", "from: I went swimming"],
    "life_cycle.py": ["Archived: []", "Restored: ['My locker number is 241.']", "Erased: []"],
    "rest.py": ["Added: committed", "Norvik Tools"],
}


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.py")))
def test_an_example_runs_and_leaves_nothing_behind(name, environment, client, user, tmp_path):
    done = subprocess.run(
        [sys.executable, EXAMPLES / name],
        env=environment | {"GRAPHMEM_DEFAULT_APP_ID": user, "PYTHONUTF8": "1"},
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    assert [text for text in PRINTED[name] if text not in done.stdout] == [], done.stdout
    assert client.list_scopes(app_id=user) == []
