"""Writes the plugin's folder. OpenClaw's own commands then change its settings."""

import json
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from graphmem.integrations.warm.host import HookHost
from graphmem.integrations.warm.installing import require_server, script

PLUGIN = Path(__file__).with_name("plugin")


def install(host: HookHost, owners: Sequence[str], directory: str | Path | None) -> str:
    require_server()
    folder = Path(directory or platformdirs.user_data_path("graphmem") / "openclaw-plugin")
    folder = folder.expanduser().resolve()
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("index.js", "package.json", "openclaw.plugin.json"):
        shutil.copyfile(PLUGIN / name, folder / name)
    command = [script("graphmem-hook"), "--host=openclaw", *host.flags()]
    command += [f"--owner={owner}" for owner in owners]
    (folder / "command.json").write_text(json.dumps(command))
    entry, link = "plugins.entries.graphmem", shlex.join(["--link", str(folder)])
    mcp_flags = [flag for flag in host.flags(tuning=False) if not flag.startswith("--agent-id")]
    mcp = ["--command", script("graphmem-mcp"), *(f"--arg={flag}" for flag in mcp_flags)]
    return "\n".join(
        [
            f"Wrote the plugin to {folder}. For automatic recall and capture, run:\n",
            f"openclaw plugins install {link} --force --accept-capabilities",
            f"openclaw config set {entry}.hooks.allowConversationAccess true",
            "\nFor the memory tools, run:\n",
            f"openclaw mcp add graphmem --connect-timeout 30 {shlex.join(mcp)}",
        ]
    )
