"""The warm process: the REST API on a private port, and a thread that stores the queue."""

import logging
import os
import secrets
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from graphmem.errors import GraphMemError
from graphmem.integrations.warm.installing import require_server
from graphmem.serve.access import Binding, Tokens
from graphmem.serve.listener import bound, listen
from graphmem.settings import Settings
from graphmem.transfer.warm_folder import WarmFolder, write_json

if TYPE_CHECKING:
    from graphmem.client.sync import SyncMemoryClient

logger = logging.getLogger("graphmem")
_TICK_SECONDS = 0.2
_TAKE_OVER_SECONDS = 120
_LOG_BYTES = 1_000_000


def main(folder: WarmFolder, idle: float) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    lock = FileLock(folder.lock, blocking=False)
    if not _take_over(lock, folder):
        return
    folder.address_file.unlink(missing_ok=True)
    _trim_log(folder)
    folder.drop_drafts()
    try:
        from graphmem.client.captures import destination
        from graphmem.client.sync import SyncMemoryClient

        # First, so that an erasure finds the queue even if nothing below works.
        write_json(folder.destination_file, destination(Settings.load()))
        require_server()
        with bound("127.0.0.1", 0, Tokens()) as listener, SyncMemoryClient() as client:
            _serve(client, listener, folder, idle)
    except GraphMemError as error:
        logger.error("cannot start: %s", error)
    finally:
        lock.release()


def _trim_log(folder: WarmFolder) -> None:
    if folder.log.stat().st_size > _LOG_BYTES:
        os.truncate(folder.log, 0)


def _take_over(lock: FileLock, folder: WarmFolder) -> bool:
    """Wait out a process that is starting or ending. False if another one serves."""
    deadline = time.monotonic() + _TAKE_OVER_SECONDS
    while time.monotonic() < deadline:
        with suppress(Timeout):
            lock.acquire()
            return True
        if folder.address():
            break
        time.sleep(_TICK_SECONDS)
    return False


def _serve(
    client: "SyncMemoryClient", listener: socket.socket, folder: WarmFolder, idle: float
) -> None:
    from graphmem.integrations.warm.queue import Queue
    from graphmem.serve.rest import create_app
    from graphmem.serve.service import Service

    token = secrets.token_urlsafe(32)
    app = create_app(client, Tokens({token: Binding(read_only=True)}))
    Service(client).warm()
    listener.listen()
    ending, queue = threading.Event(), Queue(client, folder)

    def store_captures() -> None:
        while not ending.wait(_TICK_SECONDS):
            queue.drain()
        queue.drain()  # a hook that still saw our address started no other process

    def keep_address_fresh() -> None:
        with suppress(OSError, GraphMemError):
            while (
                not ending.wait(_TICK_SECONDS)
                and time.time() - folder.last_use.stat().st_mtime < idle
                and Settings.load() == client.settings  # the next hook starts with the new ones
            ):
                os.utime(folder.address_file)
                _trim_log(folder)
        folder.address_file.unlink(missing_ok=True)
        if not ending.is_set():
            signal.raise_signal(signal.SIGTERM)

    address = {"port": listener.getsockname()[1], "token": token, "pid": os.getpid()}
    address["coding_enabled"] = client.settings.coding_enabled
    folder.last_use.touch()  # a slow start is not idleness
    write_json(folder.address_file, address)
    folder.waited_in_vain.unlink(missing_ok=True)
    threads = [threading.Thread(target=job) for job in (store_captures, keep_address_fresh)]
    for thread in threads:
        thread.start()
    try:
        listen(app, listener)
    finally:
        ending.set()
        for thread in threads:
            thread.join()


if __name__ == "__main__":
    main(WarmFolder(Path(sys.argv[1])), float(sys.argv[2]))
