"""An OpenAI-style server on loopback, whose answers a test scripts. It shows plumbing, never fix quality."""

import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from .loopback import LoopbackServer

_REGION = re.compile(r"^### Region (\d+) .*\n(`{3,}).*\n((?s:.*?))^\2$", re.MULTILINE)


@dataclass
class Refuse:
    status: int
    message: str = "refused"
    headers: dict = field(default_factory=dict)


class CutOff(str):
    """An answer that ran into its limit."""


def rewriting(*pairs):
    """A script that answers with the shown regions, with each old text replaced by its new one."""

    def answer(prompt):
        parts = []
        for number, fence, code in _REGION.findall(prompt):
            changed = code
            for old, new in zip(pairs[::2], pairs[1::2], strict=True):
                changed = changed.replace(old, new)
            if changed != code:
                parts.append(f"### Region {number}\n{fence}\n{changed}{fence}")
        return "\n".join(parts) or "DEFER the script has no answer"

    return answer


def in_turn(*answers):
    """A script that gives each answer once, and then keeps to the last."""
    waiting = list(answers)

    def answer(prompt):
        current = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        return current(prompt) if callable(current) else current

    return answer


class ScriptedModel(LoopbackServer):
    def __init__(self, script=None):
        super().__init__(_Handler)
        self.script = script
        self.requests = []
        self.keys = []

    @property
    def flags(self):
        return ("--model", "openai/scripted", "--api-base", f"{self.origin}/v1")

    @property
    def prompts(self):
        return [_text_of(request) for request in self.requests]


def _text_of(request):
    return "\n".join(message["content"] for message in request["messages"])


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.append(self.headers.get("Authorization"))
        prompt = _text_of(request)
        answer = self.server.script(prompt)
        if isinstance(answer, Refuse):
            return self._send(answer.status, {"error": {"message": answer.message}}, answer.headers)
        sent, received = len(prompt) // 4, len(answer) // 4 + 1
        ending = "length" if isinstance(answer, CutOff) else "stop"
        body = {
            "id": "scripted",
            "object": "chat.completion",
            "created": 0,
            "model": request["model"],
            "choices": [{"index": 0, "finish_reason": ending, "message": {"role": "assistant", "content": answer}}],
            "usage": {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received},
        }
        return self._send(200, body, {})

    def _send(self, status, body, headers):
        content = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)
