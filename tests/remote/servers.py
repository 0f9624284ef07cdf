"""A loopback server that speaks the OpenAI and System One protocols, and misbehaves on request."""

import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from attrs import Factory, define, frozen

from graphmem.text.sentences import sentences
from tests.scripted import HashEmbedder, ScriptedJudge, kind_of

HANG, TRICKLE = "hang", "trickle"


@frozen
class Request:
    path: str
    headers: dict
    body: dict
    at: float

    @property
    def data(self):
        """What a chat model was given to work on."""
        return json.loads(self.body["messages"][-1]["content"])


@define
class Reply:
    body: object
    status: int = 200
    headers: dict = Factory(dict)


def completion(content, finish="stop"):
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    choice = {"index": 0, "message": {"role": "assistant", "content": text}}
    return Reply(
        {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 0,
            "model": "test",
            "choices": [choice | {"finish_reason": finish}],
        }
    )


def refusal(status, message, code=None, **headers):
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": code}
    return Reply({"error": error}, status, {k.replace("_", "-"): v for k, v in headers.items()})


def fact(quote, text=None, kind="profile", turn=0, **more):
    return {"turn": turn, "quote": quote, "text": text or quote, "kind": kind, **more}


class Server(ThreadingHTTPServer):
    """Gives the replies in `script` first; then `instead(request)`, if any; else a proper one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.script, self.instead = [], [], lambda request: None
        self.judge, self.closing = ScriptedJudge(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def reply(self, request):
        self.requests.append(request)
        routes = {
            "/v1/chat/completions": self.chat,
            "/v1/embeddings": self.embeddings,
            "/v1/systemone": lambda request: Reply(self.system_one(**request.body)),
        }
        route = routes.get(request.path.removeprefix("/gateway"), lambda _: refusal(404, "no"))
        return self.script.pop(0) if self.script else self.instead(request) or route(request)

    def chat(self, request):
        if pairs := request.data.get("pairs"):
            verdicts = [
                {"pair": p["pair"], "relation": self.judge.relation(p["earlier"], p["new"])}
                for p in pairs
            ]
            return completion({"verdicts": [each | {"probability": 0.9} for each in verdicts]})
        facts = [
            fact(text, kind=kind_of(text), turn=message["turn"])
            for message in request.data["messages"]
            for start, end in sentences(message["text"])
            if (text := message["text"][start:end])
        ]
        return completion({"facts": facts})

    def embeddings(self, request):
        vectors = HashEmbedder(dimensions=request.body.get("dimensions", 64))
        rows = [
            {"object": "embedding", "index": index, "embedding": vector}
            for index, vector in enumerate(vectors.embed(request.body["input"]).tolist())
        ]
        return Reply({"object": "list", "model": request.body["model"], "data": rows[::-1]})

    def system_one(self, state, questions, model="test"):
        answers = {}
        for name, question in questions.items():
            assert question["type"] == "choice" and 2 <= len(question["criteria"]) <= 16
            named = re.findall(r"`(\w+)\.(\w+)`", question["instructions"])
            choice = self.judge.relation(**{group: state[group][key] for group, key in named})
            if "none" in question["criteria"]:
                choice = "none" if choice == "unrelated" else "concerns"
            rest = 0.05 / (len(question["criteria"]) - 1)
            odds = dict.fromkeys(question["criteria"], rest) | {choice: 0.95}
            answers[name] = {
                "type": "choice",
                "choice": choice,
                "probabilities": odds,
                "confidence": 0.9,
            }
        usage = {"input_tokens": 1, "output_tokens": 0}
        return {"model": model, "answers": answers, "usage": usage}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.reply(Request(self.path, headers, body, time.monotonic()))
        with suppress(ConnectionError):
            self._send(reply)

    def _send(self, reply):
        if reply == HANG:
            self.server.closing.wait()
        elif reply == TRICKLE:
            self.send_response(200)
            self.end_headers()
            while not self.server.closing.wait(0.05):
                self.wfile.write(b" ")
        else:
            raw = isinstance(reply.body, bytes)
            content = reply.body if raw else json.dumps(reply.body).encode()
            self.send_response(reply.status)
            self.send_header("Content-Type", "text/html" if raw else "application/json")
            self.send_header("Content-Length", str(len(content)))
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass
