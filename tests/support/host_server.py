"""What the stand-ins for code hosts share. Each is the `STAND_IN` of the module here that has its host's name."""

import json
import os
import re
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from importlib import import_module
from typing import NamedTuple
from unittest import mock
from urllib.parse import parse_qsl, unquote, urlsplit

from .loopback import LoopbackServer


class Problem(Exception):
    def __init__(self, status, message, **headers):
        self.answer = status, {"message": message}, {name.replace("_", "-"): value for name, value in headers.items()}


class Exchange(NamedTuple):
    method: str
    path: str
    query: dict
    sent: object
    answer: object


def route(methods, template):
    """Marks the method that serves a path. It gets the call, and what stands for each `{}`."""

    def mark(serve):
        serve.routes = [
            *getattr(serve, "routes", ()),
            (methods.split(), re.escape(template).replace(r"\{\}", "([^/]+)")),
        ]
        return serve

    return mark


class HostServer(LoopbackServer):
    """`remote` is the bare repository whose branches its pull requests are about.

    A stand-in adds `answer`, `end`, the `environment` of a job on its server, and the `remote_url` of a clone.
    """

    prefix = ""
    described_prefix = ""
    """What stands for `prefix` in its maker's description."""
    remote_url = None

    def __init__(self, remote=None):
        super().__init__(_Handler)
        self.remote = remote
        self.url = self.origin + self.prefix
        self.pulls, self.requests, self.exchanges = [], [], []
        self.acted = []
        """The commands, mentions and links that it has found in texts."""
        self.before = self.after = lambda method, path: None
        """Either may raise Problem. After `after`, the request has taken effect."""
        self.lock = threading.Lock()

    @property
    def writes(self):
        return [request for request in self.requests if request[0] != "GET"]

    def tip(self, branch):
        done = subprocess.run(["git", "-C", self.remote, "rev-parse", "-q", "--verify", branch], capture_output=True)
        return done.stdout.decode().strip()

    def fast_forward(self, base, head):
        subprocess.run(["git", "-C", self.remote, "fetch", "-q", ".", f"{head}:{base}"], check=True)

    def dispatch(self, call):
        for serve in vars(type(self)).values():
            for methods, pattern in getattr(serve, "routes", ()):
                if call.method in methods and (found := re.fullmatch(pattern, call.path, re.IGNORECASE)):
                    return serve(self, call, *map(unquote, found.groups()))
        raise Problem(404, "404 Not Found")


def numbered(items, number):
    if not 0 < int(number) <= len(items):
        raise Problem(404, "404 Not Found")
    return items[int(number) - 1]


def name_of(kind):
    return kind.__module__.rpartition(".")[2]


@contextmanager
def hosted(kind, clone, remote):
    """The stand-in for a class of host, as in a job on its server. Git still reaches `remote` by its path."""
    with import_module(f"support.{name_of(kind)}").STAND_IN(remote) as server:
        url = server.remote_url or str(remote)
        for setting in (("remote.origin.url", url), (f"url.{remote}.insteadOf", url)):
            subprocess.run(["git", "-C", clone, "config", *setting], check=True)
        with mock.patch.dict(os.environ, server.environment):
            yield server


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        call = Exchange(self.command, url.path.removeprefix(server.prefix), dict(parse_qsl(url.query)), sent, None)
        try:
            server.before(call.method, call.path)
            with server.lock:
                server.requests.append(call[:2])
                status, body, headers = server.answer(call, self.headers)
                server.exchanges.append(
                    call._replace(path=server.described_prefix + call.path, answer=json.loads(json.dumps(body)))
                )
            server.after(call.method, call.path)
        except Problem as problem:
            status, body, headers = problem.answer
        content = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), "Content-Type": "application/json", **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PATCH = do_PUT = do_OPTIONS = do_GET

    def log_message(self, *_):
        pass
