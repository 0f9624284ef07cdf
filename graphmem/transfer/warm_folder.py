"""The private files through which hooks and their warm process find each other.

Light, since the hook imports it. Not among the integrations, since an erasure must reach the queue.
"""

import hashlib
import json
import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from graphmem.transfer.files import replacing

Json = dict[str, Any]

# A dead process's port may be another program's by now, so an address counts only while its
# owner keeps touching the file.
_ADDRESS_SECONDS = 5
_DRAFT_SECONDS = 60


def write_json(path: Path, value: Json) -> None:
    with replacing(path) as file:
        file.write(json.dumps(value).encode())


def _read_json(path: Path) -> Json:
    """Empty if the file is gone or damaged."""
    with suppress(OSError, ValueError):
        if isinstance(value := json.loads(path.read_bytes()), dict):
            return value
    return {}


def belonging_to(user_id: str, captures: Iterable[Path]) -> list[Path]:
    return [
        path
        for path in captures
        if isinstance(scope := _read_json(path).get("scope"), dict)
        and scope.get("user_id") == user_id
    ]


def short_name(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def _root() -> Path:
    return platformdirs.user_state_path("graphmem") / "hooks"


class WarmFolder(NamedTuple):  # not attrs, whose import would slow every prompt
    path: Path

    @classmethod
    def of(cls, variables: Mapping[str, str]) -> "WarmFolder":
        """One folder for each choice of settings.

        Credentials are left out, so that turns queued under a wrong one are found afterwards.
        """
        chosen = {
            name: value
            for name, value in variables.items()
            if name.startswith("GRAPHMEM_")
            and not name.endswith(("_USER_ID", "_AGENT_ID", "_PASSWORD", "_API_KEY", "_TOKEN"))
        }
        folder = cls(_root() / short_name(chosen))
        folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        for part in (folder.queue, folder.refused, folder.cursors):
            part.mkdir(exist_ok=True)
        return folder

    @classmethod
    def existing(cls) -> list["WarmFolder"]:
        try:
            return [cls(queue.parent) for queue in sorted(_root().glob("*/queue"))]
        except OSError:  # a service may have no home that it can read
            return []

    @classmethod
    def in_use(cls) -> list["WarmFolder"]:
        """Those in which a process was ever started."""
        return [folder for folder in cls.existing() if folder.log.exists()]

    @property
    def queue(self) -> Path:
        return self.path / "queue"

    @property
    def queue_lock(self) -> Path:
        return self.path / "queue.lock"

    @property
    def destination_file(self) -> Path:
        """The store that the queue is bound for, as its process last read the settings."""
        return self.path / "destination.json"

    @property
    def refused(self) -> Path:
        return self.path / "refused"

    @property
    def cursors(self) -> Path:
        return self.path / "cursors"

    @property
    def log(self) -> Path:
        return self.path / "log"

    @property
    def lock(self) -> Path:
        return self.path / "lock"

    @property
    def address_file(self) -> Path:
        """The port and the token. Removing it stops the process."""
        return self.path / "address.json"

    @property
    def last_use(self) -> Path:
        return self.path / "last-use"

    @property
    def waited_in_vain(self) -> Path:
        """While this exists, no prompt waits for the process to start."""
        return self.path / "waited-in-vain"

    def address(self) -> Json | None:
        try:
            if time.time() - self.address_file.stat().st_mtime > _ADDRESS_SECONDS:
                return None
            return dict(json.loads(self.address_file.read_bytes()))
        except FileNotFoundError:
            return None

    def enqueue(self, capture: Json) -> None:
        name = f"{time.time_ns()}-{os.urandom(4).hex()}.json"
        write_json(self.queue / name, capture)

    def queued(self) -> list[Path]:
        return sorted(self.queue.glob("*.json"))

    def destination(self) -> Json:
        return _read_json(self.destination_file)

    def keep_refused(self, capture: Json, error: str) -> Path:
        kept = self.refused / f"{short_name(capture['scope'], capture['messages'])}.json"
        write_json(kept, capture | {"error": error})
        return kept

    def drop_refused(self, user_id: str) -> None:
        for path in belonging_to(user_id, self.refused.glob("*.json")):
            path.unlink(missing_ok=True)

    def drop_drafts(self) -> None:
        """Those of hooks that were killed while they wrote. Nothing ever reads them."""
        for draft in self.path.glob("*/.*.partial"):
            with suppress(FileNotFoundError):
                if time.time() - draft.stat().st_mtime > _DRAFT_SECONDS:
                    draft.unlink()
