"""Who may send a request, and how large it may be. Both are settled from the headers, before the body is read."""

import hmac
import ipaddress
import re
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from logoscope.core.errors import LogoscopeError

MEGABYTE = 1_000_000
COOKIE = "logoscope_token"

_TOKEN = re.compile(r"[\w.~+/=-]{16,}", re.ASCII)
_RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


@dataclass(frozen=True)
class Limits:
    """The most bytes in the body of one request."""

    job_file: int = 20_000 * MEGABYTE
    form: int = 250 * MEGABYTE
    json: int = 2 * MEGABYTE

    def of(self, path: str, headers: Headers) -> int:
        if path.startswith("/api/jobs/") and path.endswith("/files"):
            return self.job_file
        return self.form if headers.get("content-type", "").startswith("multipart/") else self.json


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_access(host: str, token: str | None) -> None:
    """Refuses to listen beyond loopback without a token, or with a weak one."""
    if token is None and not is_loopback(host):
        raise LogoscopeError(f"other machines could reach {host}: set LOGOSCOPE_TOKEN to a secret that they must send")
    if token is not None and not _TOKEN.fullmatch(token):
        raise LogoscopeError("the token needs 16 characters or more, each a letter, a digit or one of . _ ~ + / = -")


class Guard:
    """ASGI middleware. Without a token it answers only to loopback names, which defeats DNS rebinding."""

    def __init__(self, app: ASGIApp, token: str | None, limits: Limits) -> None:
        self.app, self.token, self.limits = app, token, limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        limit = self.limits.of(scope["path"], request.headers)
        received = 0

        async def limited_receive() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(received, limit)
            return message

        async def marked_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _RESPONSE_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            self._check_host(request.headers)
            if scope["path"] != "/" or scope["method"] != "GET":  # other sites may link to the front page
                _check_origin(request.headers)
            if scope["path"].startswith("/api/"):
                self._check_token(request)
            declared = request.headers.get("content-length", "")
            _check_size(int(declared) if declared.isdecimal() else 0, limit)
        except HTTPException as refusal:
            response = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            return await response(scope, receive, marked_send)
        await self.app(scope, limited_receive, marked_send)

    def _check_host(self, headers: Headers) -> None:
        if self.token is None and not is_loopback(re.sub(r":\d+$", "", headers.get("host", ""))):
            raise HTTPException(403, "without a token, this server answers only to the Host localhost or its address")

    def _check_token(self, request: HTTPConnection) -> None:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        given = bearer.strip() if scheme.lower() == "bearer" else request.cookies.get(COOKIE, "")
        if self.token is not None and not hmac.compare_digest(given.encode(), self.token.encode()):
            raise HTTPException(401, "the access token is missing or wrong", {"WWW-Authenticate": "Bearer"})


def _check_origin(headers: Headers) -> None:
    """Browsers send no Origin with pictures and links, but say in Sec-Fetch-Site who asked for them."""
    own = [f"{scheme}://{headers.get('host')}" for scheme in ("http", "https")]
    if headers.get("origin", own[0]) not in own or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        raise HTTPException(403, "this request comes from another site's page (Origin)")


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"the upload is larger than the limit of {limit / MEGABYTE:,g} MB")
