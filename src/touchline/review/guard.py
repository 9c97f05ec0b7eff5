"""Lets only the room's owner in.

The token is the first step of every path. A cookie would be simpler, but browsers send a host's
cookies to all its ports, so every other local server that the owner visits would be handed it.
"""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"  # no string can become markup, even by mistake
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


class Guard:
    """Serves `app` under `/TOKEN/`, to requests that name this very port as Host and Origin."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._prefix = app, f"/{secrets.token_urlsafe(24)}"
        self._hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
        self.link = f"http://{self._hosts[0]}{self._prefix}/"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope["path"], Headers(scope=scope))
        app = PlainTextResponse(refusal, 403) if refusal else self._app
        await app({**scope, "root_path": self._prefix}, receive, send_guarded)

    def _refusal(self, path: str, headers: Headers) -> str | None:
        host = headers.get("host")
        if host not in self._hosts:  # another name for this address is DNS rebinding
            return "The review room answers only under the address in its link."
        if headers.get("origin") not in (None, f"http://{host}"):
            return "The review room takes no requests from other pages."
        first_step = "/".join(path.split("/")[:2])
        if not secrets.compare_digest(first_step.encode(), self._prefix.encode()):
            return "Open the link that `touchline review` printed. Each start makes a new one."
        return None
