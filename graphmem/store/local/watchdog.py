"""The detached process that starts a folder's server, and stops it once no client is left."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from graphmem.store.local.java import accepts, bundled_release, free_port, launch
from graphmem.store.local.state import Running, ServerFolder

STOP_SECONDS = 60


def stop_process(pid: int, grace: float = STOP_SECONDS) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        process.terminate()
        deadline = time.monotonic() + grace
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() >= deadline:
                process.kill()
            time.sleep(0.05)


def _warm_up(running: Running, password_file: Path) -> None:
    """In a process of its own, so that this one stays small."""
    with password_file.open() as password, suppress(subprocess.TimeoutExpired):
        command = [sys.executable, "-m", "graphmem.recall.warm_up", running.uri]
        subprocess.run(command, stdin=password, timeout=60, check=False)


def watch(folder: ServerFolder, jars: list[str], idle: float, heap: str, page_cache: str) -> None:
    # A server whose watchdog was killed is adopted, not started again.
    running, server = folder.running(), None
    if not running:
        folder.pin.unlink(missing_ok=True)
        port = free_port()
        server = launch(folder.home, bundled_release(), [*map(Path, jars)], port, heap, page_cache)
        running = Running(port, server.pid)
        folder.record(running)
    try:
        last_client, cold = time.monotonic(), server is not None
        while time.monotonic() - last_client < idle:
            time.sleep(0.5)
            if not folder.running():
                sys.exit("Neo4j has stopped")
            if cold and accepts(running.port):
                cold = False
                _warm_up(running, folder.password_file)
            if folder.count_clients() or folder.pin.exists():
                last_client = time.monotonic()
    finally:  # also when the folder was deleted under us
        if folder.running() or (server and server.poll() is None):
            stop_process(running.pid)


if __name__ == "__main__":
    served = ServerFolder(Path(sys.argv[1]))
    options = json.load(sys.stdin)
    with suppress(Timeout), FileLock(served.watchdog_lock, timeout=0.5):
        watch(served, **options)
