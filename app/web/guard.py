"""Lets in only the person who has the token, and only from our own pages."""

import hmac
import ipaddress
import os
import secrets
from collections.abc import Collection
from hashlib import sha256
from urllib.parse import urlsplit

from platformdirs import user_state_path
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..operations.common.place import Place

WEBHOOK_PATH = "/webhooks/sonar"
LARGEST_BODY = 8 * 2**20
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def token_for(place: Place) -> str:
    """It outlasts a restart, so that open pages carry on. It lies outside the repository."""
    file = user_state_path("sonarremedy") / "web" / sha256(os.fsencode(place.state.path)).hexdigest()[:16]
    if not file.is_file() or not file.stat().st_size:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o600)
        file.write_text(secrets.token_urlsafe(32), encoding="ascii")
    return file.read_text(encoding="ascii").strip()


class Guard:
    """A cookie is sent to every port of a host, and by any page. So ours is not the token, and only reads."""

    def __init__(self, app: ASGIApp, token: str, names: Collection[str]) -> None:
        self._app, self._token = app, token.encode()
        self._names = {"localhost", *(name.lower() for name in names)}
        derived = hmac.new(self._token, b"cookie", sha256).hexdigest()
        self._cookie = f"sonarremedy-{derived[:8]}", derived[8:]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or (scope["path"], scope.get("method")) == (WEBHOOK_PATH, "POST"):
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        given = request.query_params.get("token") or request.headers.get("authorization", "").removeprefix("Bearer ")
        has_token = hmac.compare_digest(given.encode(errors="replace"), self._token)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                if has_token and scope["path"] == "/":
                    cookie = "{}={}; Path=/; HttpOnly; SameSite=Strict".format(*self._cookie)
                    MutableHeaders(scope=message).append("Set-Cookie", cookie)
            await send(message)

        if not (refusal := self._refusal(request, has_token)):
            return await self._app(scope, receive, with_headers)
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close", "code": 1008})
        status, text = refusal
        answer = (
            PlainTextResponse(text, status)
            if scope["path"] == "/"
            else JSONResponse({"status": "error", "error": text}, status)
        )
        return await answer(scope, receive, with_headers)

    def _refusal(self, request: HTTPConnection, has_token: bool) -> tuple[int, str] | None:
        headers, reads = request.headers, request.scope.get("method", "GET") in ("GET", "HEAD")
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
        if not self._is_ours(host):
            return 403, "The server is not known by that name. If a proxy of yours uses it, give `serve` --allow-host."
        foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and request.scope["path"] != "/"
        if foreign or origin not in ("", f"http://{host}", f"https://{host}"):
            return 403, "Requests from other pages are refused."
        cookie = request.cookies.get(self._cookie[0], "").encode(errors="replace")
        if not (has_token or (reads and hmac.compare_digest(cookie, self._cookie[1].encode()))):
            return 401, "This needs the token. Open the whole address that `sonarremedy serve` printed."
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or not length.isdecimal() or int(length) > LARGEST_BODY:
            return 413, f"A request needs a Content-Length, of up to {LARGEST_BODY >> 20} MB."
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this machine, but never an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False
