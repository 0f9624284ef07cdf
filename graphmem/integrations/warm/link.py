"""A hook's end of the warm process. Every prompt pays for what this file imports."""

import http.client
import json
import subprocess
import sys
import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from graphmem.errors import StoreUnavailableError
from graphmem.transfer.warm_folder import Json, WarmFolder

_LEAST_ANSWER_SECONDS = 5


class WarmProcess:
    def __init__(self, variables: Mapping[str, str], wait: float, idle: float) -> None:
        self.folder = WarmFolder.of(variables)
        self._variables, self._wait, self._idle = variables, wait, idle

    def recall(self, search: Json, workspace_id: str | None) -> str:
        self.folder.last_use.touch()
        deadline = time.monotonic() + self._wait
        ask = partial(self._search, search, workspace_id, deadline)
        try:
            return ask(self.folder.address() or self._await_start(deadline))
        except ConnectionError:  # it ended a moment ago
            self.folder.address_file.unlink(missing_ok=True)
            return ask(self._await_start(deadline))

    def capture(self, capture: Json) -> None:
        """Returns once the turns are on disk, whether or not the process is up."""
        self.folder.enqueue(capture)
        self.wake()

    def wake(self) -> None:
        self.folder.last_use.touch()
        if not self.folder.address():
            self._spawn()

    def _spawn(self) -> subprocess.Popen[bytes]:
        module = "graphmem.integrations.warm.server"
        with self.folder.log.open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", module, self.folder.path, str(self._idle)],
                cwd=Path.home(),  # it outlives this project, and serves others
                env=self._variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def _await_start(self, deadline: float) -> Json:
        folder, process = self.folder, self._spawn()
        deadline = 0 if folder.waited_in_vain.exists() else deadline
        while process.poll() is None and time.monotonic() < deadline and not folder.address():
            time.sleep(0.05)
        if address := folder.address():
            return address
        folder.waited_in_vain.touch()
        raise StoreUnavailableError(f"memory is not ready; see {folder.log}")

    @staticmethod
    def _search(search: Json, workspace_id: str | None, deadline: float, address: Json) -> str:
        if address["coding_enabled"] and workspace_id:
            search = search | {"workspace_id": workspace_id}
        headers = {
            "Authorization": f"Bearer {address['token']}",
            "Content-Type": "application/json",
        }
        timeout = max(_LEAST_ANSWER_SECONDS, deadline - time.monotonic())
        connection = http.client.HTTPConnection("127.0.0.1", address["port"], timeout)
        try:
            connection.request("POST", "/v1/memories/search", json.dumps(search).encode(), headers)
            response = connection.getresponse()
            answer = json.loads(response.read())
        finally:
            connection.close()
        if response.status != 200:
            raise StoreUnavailableError(f"the search failed: {answer.get('error_message')}")
        return str(answer["context"])
