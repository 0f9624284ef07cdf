"""What a host's backend can do, whatever shape its events have."""

import getpass
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from graphmem.errors import SettingsError
from graphmem.integrations.prompts import query_for
from graphmem.integrations.warm.link import WarmProcess
from graphmem.text.secrets import redact_messages
from graphmem.transfer.warm_folder import Json, WarmFolder

if TYPE_CHECKING:
    from graphmem.client.sync import SyncMemoryClient


class HookHost:
    """Works through the warm process, or through `client` if one is given."""

    def __init__(
        self,
        *,
        user_id: str | None = None,
        agent_id: str | None = None,
        client: "SyncMemoryClient | None" = None,
        storage_dir: str | Path | None = None,
        config_file: str | Path | None = None,
        limit: int = 8,
        min_score: float = 0.0,
        wait: float = 10,
        idle: float = 1800,
    ) -> None:
        if client and (storage_dir or config_file):
            raise SettingsError("give a client, or storage_dir and config_file, not both")
        if not (wait >= 0 and idle > 0):
            raise SettingsError("wait must be zero or more, and idle above zero")
        self.user_id = user_id or os.environ.get("GRAPHMEM_USER_ID") or getpass.getuser()
        self.agent_id = agent_id or os.environ.get("GRAPHMEM_AGENT_ID") or None
        self.client = client
        self._ranking = {"limit": limit, "min_score": min_score}
        self._pacing = {"wait": wait, "idle": idle}
        variables = {name: value for name, value in os.environ.items() if value}
        if client:  # only its cursors are kept in the folder
            variables = {"GRAPHMEM_URI": client.settings.uri or str(client.settings.folder)}
        self._paths = {}
        for name, given in {"storage_dir": storage_dir, "config_file": config_file}.items():
            if path := given or variables.get(f"GRAPHMEM_{name.upper()}"):
                self._paths[name] = str(Path(path).expanduser().resolve())
                variables[f"GRAPHMEM_{name.upper()}"] = self._paths[name]
        if storage_dir:
            variables.pop("GRAPHMEM_URI", None)
        self.process = WarmProcess(variables, wait, idle)

    @property
    def folder(self) -> WarmFolder:
        return self.process.folder

    def flags(self, *, tuning: bool = True) -> list[str]:
        """The flags that give an installed command this backend's options."""
        options: Json = {"user_id": self.user_id, "agent_id": self.agent_id, **self._paths}
        if tuning:
            usual = HookHost.__init__.__kwdefaults__ or {}
            options |= {k: v for k, v in (self._ranking | self._pacing).items() if v != usual[k]}
        return [f"--{k.replace('_', '-')}={v}" for k, v in options.items() if v is not None]

    def recall(self, prompt: str, user_id: str, workspace_id: str | None) -> str:
        """The context block for a prompt, or "". Every agent's memories are searched."""
        if not (query := query_for(prompt)):
            return ""
        search: Json = {"query": query, "user_id": user_id, **self._ranking}
        if self.client is None:
            return self.process.recall(search, workspace_id)
        if self.client.settings.coding_enabled:
            search["workspace_id"] = workspace_id
        return self.client.search(**search).context()

    def capture(
        self,
        messages: Iterable[Json],
        user_id: str,
        session_id: str | None,
        workspace_id: str | None,
        branch: str | None = None,
    ) -> None:
        capture: Json = {
            "messages": redact_messages(messages),
            "scope": {"user_id": user_id, "agent_id": self.agent_id, "session_id": session_id},
            "workspace": {"workspace_id": workspace_id, "branch": branch},
        }
        if not capture["messages"]:
            return
        if self.client is None:
            self.process.capture(capture)
        else:
            from graphmem.client.captures import Captures

            captures = Captures.of(self.client.engine, self.folder)
            captures.judge(captures.store(capture))
