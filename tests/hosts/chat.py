"""A chat model on loopback that speaks OpenAI's protocol and says what a test tells it to."""

import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class FakeChat(ThreadingHTTPServer):
    """Answers with the next item of `script`: text, or (tool, arguments). Then with "Noted."."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.requests = deque(), []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def last(self, role):
        """The last message with this role in the last request."""
        return [m["content"] for m in self.requests[-1]["messages"] if m["role"] == role][-1]

    def next_message(self):
        step = self.script.popleft() if self.script else "Noted."
        if isinstance(step, str):
            return {"role": "assistant", "content": step}, "stop"
        function = {"name": step[0], "arguments": json.dumps(step[1])}
        call = {
            "index": 0,
            "id": f"c{len(self.requests)}",
            "type": "function",
            "function": function,
        }
        return {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        if not self.path.endswith("/chat/completions"):
            return self.send_error(404)
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        message, reason = self.server.next_message()
        streamed = request.get("stream")
        choice = {"index": 0, "finish_reason": reason, "delta" if streamed else "message": message}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        body = json.dumps(
            {"id": "fake", "created": 0, "model": "fake", "choices": [choice], "usage": usage}
        )
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {body}\n\ndata: [DONE]\n\n" if streamed else body).encode())
        return None

    def log_message(self, *_):
        pass
