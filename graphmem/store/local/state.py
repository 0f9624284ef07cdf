"""The files through which the processes that share a folder find each other."""

import json
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
from attrs import asdict, frozen
from filelock import BaseFileLock, FileLock, Timeout

from graphmem.store.local.java import write_private


def is_held(path: Path) -> bool:
    try:
        with FileLock(path, blocking=False):
            return False
    except Timeout:
        return True


@frozen
class Running:
    port: int
    pid: int

    @property
    def uri(self) -> str:
        return f"bolt://127.0.0.1:{self.port}"


@frozen
class ServerFolder:
    path: Path

    @property
    def home(self) -> Path:
        return self.path / "neo4j"

    @property
    def password_file(self) -> Path:
        return self.home / "password"

    @property
    def log(self) -> Path:
        return self.home / "watchdog.log"

    @property
    def watchdog_lock(self) -> Path:
        return self.home / "watchdog.lock"

    @property
    def pin(self) -> Path:
        """While this file exists, the server runs on with no client."""
        return self.home / "keep-running"

    def create(self) -> None:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.home / "clients").mkdir(exist_ok=True)
        ignore = self.home / ".gitignore"
        if not (ignore.exists() and ignore.stat().st_size):  # the disk may be full
            ignore.write_text("*\n")

    def record(self, running: Running) -> None:
        write_private(self.home / "server.json", json.dumps(asdict(running)))

    def running(self) -> Running | None:
        with suppress(FileNotFoundError, psutil.Error):
            running = Running(**json.loads((self.home / "server.json").read_bytes()))
            # A pid can be reused and a folder copied, so ask where the process is working.
            process = psutil.Process(running.pid)
            if "@java.args" in process.cmdline() and self.home.samefile(process.cwd()):
                return running
        return None

    def join(self) -> BaseFileLock:
        """A lock that says "a client is here", which the system drops if the client dies."""
        lease = FileLock(self.home / "clients" / uuid.uuid4().hex, thread_local=False)
        with FileLock(self.home / "clients.lock"):
            lease.acquire()
        return lease

    def count_clients(self) -> int:
        count = 0
        with FileLock(self.home / "clients.lock"):
            for lease in (self.home / "clients").iterdir():
                if is_held(lease):
                    count += 1
                else:
                    lease.unlink(missing_ok=True)
        return count
