import json
import re
import shlex

import pytest

from graphmem.integrations.claude_code.hook import main
from graphmem.integrations.claude_code.install import SKILL
from graphmem.serve.cli import build_parser

THEIRS = {
    "model": "opus",
    "env": {"GREETING": "你好"},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo graphmem-hook ingest"}]}]},
}


def test_install_keeps_other_settings_and_uninstall_restores_them(tmp_path):
    real, settings = tmp_path / "dotfiles.json", tmp_path / "settings.json"
    real.write_text(json.dumps(THEIRS))
    settings.symlink_to(real)
    for user in ("alice", "o'neil; $(x)"):
        assert main(["install", "--directory", str(tmp_path), "--user-id", user]) == 0
    hooks = json.loads(real.read_bytes())["hooks"]
    theirs, ours = hooks["Stop"]
    assert [theirs] == THEIRS["hooks"]["Stop"]
    assert shlex.split(ours["hooks"][0]["command"])[1:3] == ["ingest", f"--user-id={user}"]
    assert len(hooks["UserPromptSubmit"]) == 1
    skill = tmp_path / "skills/graphmem/SKILL.md"
    assert shlex.quote(f"--user-id={user}") in skill.read_text()
    assert main(["uninstall", "--directory", str(tmp_path)]) == 0
    assert json.loads(real.read_bytes()) == THEIRS
    assert settings.is_symlink()
    assert not skill.exists()


@pytest.mark.parametrize("written", ["{broken", "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}'])
def test_settings_that_make_no_sense_are_not_overwritten(tmp_path, capsys, written):
    (tmp_path / "settings.json").write_text(written)
    assert main(["install", "--directory", str(tmp_path)]) == 1
    assert "is unchanged" in capsys.readouterr().err
    assert (tmp_path / "settings.json").read_text() == written


@pytest.mark.parametrize("command", re.findall(r"^graphmem (.+)", SKILL.read_text(), re.MULTILINE))
def test_every_command_in_the_skill_parses(command):
    words = [*shlex.split(command), "--user-id=alice", "--storage-dir=memory", "--json"]
    assert build_parser(words).parse_args(words).user_id == "alice"
