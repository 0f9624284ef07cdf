"""Puts our hooks into Claude Code's settings, and leaves everything else there as it is."""

import json
import os
import re
import shlex
import stat
from pathlib import Path

from graphmem.errors import SettingsError
from graphmem.integrations.warm.host import HookHost
from graphmem.integrations.warm.installing import require_server, script
from graphmem.transfer.files import replacing
from graphmem.transfer.warm_folder import Json

SKILL = Path(__file__).parents[1] / "SKILL.md"
_ACTIONS = {
    "SessionStart": "search",
    "UserPromptSubmit": "search",
    "Stop": "ingest",
    "SessionEnd": "ingest",  # Stop does not follow a turn that was interrupted
}
_OURS = re.compile(r"(?:'[^']*|\S*)\bgraphmem-hook(?:\.exe)?'? (?:search|ingest)\b", re.IGNORECASE)


def install(host: HookHost, directory: str | Path | None) -> str:
    require_server()
    settings_file, skill_file = _files(directory)
    settings = _without_our_hooks(settings_file)
    for event, action in _ACTIONS.items():
        command = shlex.join([script("graphmem-hook"), action, *host.flags()])
        group = {"hooks": [{"type": "command", "command": command}]}
        settings.setdefault("hooks", {}).setdefault(event, []).append(group)
    skill_file.parent.mkdir(parents=True, exist_ok=True)
    skill_file.write_text(_skill_for(host), encoding="utf-8")
    _save(settings_file, settings)
    return f"Added hooks for {host.user_id!r} to {settings_file}, and the skill {skill_file}."


def uninstall(directory: str | Path | None) -> str:
    settings_file, skill_file = _files(directory)
    if settings_file.exists():
        _save(settings_file, _without_our_hooks(settings_file))
    skill_file.unlink(missing_ok=True)
    return f"Removed the hooks from {settings_file}, and the skill. The memories are kept."


def _files(directory: str | Path | None) -> tuple[Path, Path]:
    folder = Path(directory or os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    return folder / "settings.json", folder / "skills" / "graphmem" / "SKILL.md"


def _without_our_hooks(path: Path) -> Json:
    try:
        settings: Json = json.loads(path.read_bytes().strip() or "{}") if path.exists() else {}
        events = settings.get("hooks", {})
        for event, groups in list(events.items()):
            if not isinstance(groups, list):
                raise TypeError(f"hooks.{event} is not a list")
            for group in list(groups):
                hooks = group.get("hooks", [])
                others = [hook for hook in hooks if not _OURS.match(hook.get("command", ""))]
                if others:
                    group["hooks"] = others
                elif hooks:
                    groups.remove(group)
                    if not groups:
                        del events[event]
    except (ValueError, TypeError, AttributeError) as error:
        raise SettingsError(f"{path} is not valid settings, and is unchanged: {error}") from None
    if not events:
        settings.pop("hooks", None)
    return settings


def _save(path: Path, settings: Json) -> None:
    mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o600
    with replacing(path, mode) as file:
        file.write(json.dumps(settings, indent=2, ensure_ascii=False).encode() + b"\n")


def _skill_for(host: HookHost) -> str:
    flags = host.flags(tuning=False)
    agent = [flag for flag in flags if flag.startswith("--agent-id")]
    common = shlex.join(flag for flag in flags if flag not in agent)
    return (
        f"{SKILL.read_text(encoding='utf-8')}\n## On this machine\n\n"
        f"`graphmem` is `{shlex.quote(script('graphmem'))}`. End every command with `{common}`"
        + (f", and `add` also with `{shlex.join(agent)}`" if agent else "")
        + ". Hooks already recall before each prompt and store each turn, so do not `add` what"
        " the user has just said.\n"
    )
