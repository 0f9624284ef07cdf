"""A client's handle on the server that graphmem runs for a folder."""

import json
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

from filelock import BaseFileLock

from graphmem.errors import StoreUnavailableError
from graphmem.settings import Settings
from graphmem.store.local.jars import fetch_jars
from graphmem.store.local.java import accepts
from graphmem.store.local.state import Running, ServerFolder, is_held
from graphmem.store.local.watchdog import stop_process

START_SECONDS = 300
ROOM_BYTES = 20 << 20


class LocalServer:
    def __init__(self, settings: Settings) -> None:
        self.folder = ServerFolder(settings.folder)
        self._settings = settings
        self._lease: BaseFileLock | None = None

    @property
    def auth(self) -> tuple[str, str]:
        return "neo4j", self.folder.password_file.read_text()

    def start(self) -> Running:
        """Join the folder's server, starting it if need be."""
        try:
            self.folder.create()
            self._lease = self._lease or self.folder.join()
        except OSError as error:
            raise StoreUnavailableError(f"cannot use {self.folder.path}: {error}") from error
        watchdog, failures, deadline = None, 0, time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            if is_held(self.folder.watchdog_lock):
                if (running := self.folder.running()) and accepts(running.port):
                    return running
            elif watchdog is None or watchdog.poll() is not None:
                # One failure may be a port that another program took first.
                failures += bool(watchdog and watchdog.returncode)
                if failures == 2:
                    break
                watchdog, deadline = self._spawn_watchdog(), time.monotonic() + START_SECONDS
            time.sleep(0.05)
        log = self.folder.log.read_text(errors="replace").splitlines()
        causes = [line for line in log if not line.startswith(("\t", " "))]
        raise StoreUnavailableError(
            f"the local Neo4j did not start. {self.folder.log} ends:\n" + "\n".join(causes[-8:])
        )

    def replace(self, broken_uri: str) -> Running:
        """Restart a server that has stopped working, unless another client already has."""
        running = self.folder.running()
        if running and running.uri == broken_uri:
            stop_process(running.pid, grace=0)  # its shutdown may hang; its log has every commit
        return self.start()

    def _require_room(self) -> None:
        if shutil.disk_usage(self.folder.home).free < ROOM_BYTES:
            raise StoreUnavailableError(
                f"the disk under {self.folder.path} is full. Nothing that was stored is lost: "
                f"free at least {ROOM_BYTES >> 20} MB, and try again"
            )

    def _spawn_watchdog(self) -> subprocess.Popen[bytes]:
        self._require_room()
        settings = self._settings
        options = {
            "jars": [*map(str, fetch_jars(settings.cache_dir, settings.maven_mirror))],
            "idle": settings.server_idle_seconds,
            "heap": settings.server_heap,
            "page_cache": settings.server_page_cache,
        }
        with self.folder.log.open("wb") as log:
            watchdog = subprocess.Popen(
                [sys.executable, "-m", "graphmem.store.local.watchdog", self.folder.path],
                cwd=Path(__file__).parents[3],  # finds this copy of graphmem, installed or not
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        feed = json.dumps(options).encode()
        threading.Thread(target=watchdog.communicate, args=[feed], daemon=True).start()
        return watchdog

    def keep_running(self) -> None:
        """Until `stop`, with or without clients."""
        self.folder.pin.touch()

    def leave(self) -> None:
        if self._lease:
            self._lease.release()
            self._lease = None

    def stop(self) -> bool:
        """Stop the server now. False if it was not running."""
        running = self.folder.running()
        if running:
            stop_process(running.pid)
        return running is not None
