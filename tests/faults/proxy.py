"""A loopback relay in front of a Bolt server, which loses a connection where a test says."""

import select
import socket
import socketserver
import threading
from contextlib import suppress

COMMIT, READ_MODE = b"\x00\x02\xb0\x12\x00\x00", b"\x84mode\x81r"
# How a request is lost: on its way, with its answer, or on its way with the server never told.
UNSENT, UNANSWERED, UNNOTICED = "unsent", "unanswered", "unnoticed"


class Proxy(socketserver.ThreadingTCPServer):
    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.target, self.uri = port, f"bolt://127.0.0.1:{self.server_address[1]}"
        self.closing, self.down = threading.Event(), False
        self.lose(None, 0)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def lose(self, how, nth, holding=b"", then=lambda: None):
        """Lose the nth request from now that holds these bytes, calling `then` just before.

        The COMMIT of a read does not count.
        """
        self.how, self.nth, self.holding, self.then, self.seen = how, nth, holding, then, []

    @property
    def has_lost(self):
        return len(self.seen) >= self.nth

    def fate_of(self, request):
        if self.holding not in request:
            return None
        self.seen.append(request)
        return self.how if len(self.seen) == self.nth else None

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        proxy, client, reading = self.server, self.request, False
        with suppress(OSError), socket.create_connection(("127.0.0.1", proxy.target)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not (proxy.closing.is_set() or proxy.down):
                for source in select.select([client, server], [], [], 0.05)[0]:
                    if proxy.down or not (data := source.recv(1 << 20)):
                        return
                    reading |= READ_MODE in data
                    if reading and COMMIT in data:
                        reading = False
                    elif source is client and (fate := proxy.fate_of(data)):
                        self._lose(fate, data, server)
                        return
                    (server if source is client else client).sendall(data)

    def _lose(self, fate, request, server):
        if fate == UNANSWERED:
            server.sendall(request)
            select.select([server], [], [], 60 if COMMIT in request else 0)
        self.server.then()
        self.request.shutdown(socket.SHUT_RDWR)
        if fate == UNNOTICED:
            self.server.closing.wait()
