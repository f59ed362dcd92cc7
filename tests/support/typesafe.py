"""TypeSafe's System One on loopback, after the schema in its Python SDK. It shows plumbing, never a score's worth."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

from .loopback import LoopbackServer

KEY = "stand-in-key-for-tests"


class TypeSafe(LoopbackServer):
    """`script` takes a request's state. It gives a probability, or a status and a body to send as they are."""

    def __init__(self):
        super().__init__(_Handler)
        self.url = self.origin
        self.script = lambda state: 0.75
        self.requests = []

    @property
    def states(self):
        return [request["state"] for request in self.requests]


@contextmanager
def typesafe_stand_in(monkeypatch):
    """Serves, with the key and the address in the environment."""
    with TypeSafe() as server:
        monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
        monkeypatch.setenv("TYPESAFE_BASE_URL", server.url)
        yield server


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        status, body = self._answer(request)
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def _answer(self, request):
        if self.path != "/v1/systemone":
            return 404, {"detail": "no such path"}
        if self.headers["Authorization"] != f"Bearer {KEY}":
            return 401, {"detail": f"wrong key: {self.headers['Authorization']}"}
        kinds = {question["type"] for question in request.get("questions", {}).values()}
        if request.keys() != {"model", "state", "questions"} or kinds != {"noul"}:
            return 422, {"detail": "not a yes-or-no request"}
        answer = self.server.script(request["state"])
        if isinstance(answer, tuple):
            return answer
        answers = {name: {"type": "noul", "noul": answer} for name in request["questions"]}
        return 200, {"model": request["model"], "answers": answers, "usage": {"input_tokens": 9, "output_tokens": 1}}
