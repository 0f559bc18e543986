"""Keeping other sites away from a server that has no password, and our pages away from other sites."""

import ipaddress
import re
import socket

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:\[\]]+))(?::[0-9]+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app = app
        self._names = {"localhost", host.lower()} | (
            {socket.gethostname().lower()} if host in ("0.0.0.0", "::") else set()
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        cause = scope["type"] == "http" and self._objection(scope["method"], Headers(scope=scope))
        await (JSONResponse({"error": cause}, 403) if cause else self._app)(scope, receive, send_with_headers)

    def _objection(self, method: str, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            return "this server does not answer to that host name"
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return "requests from other sites are refused"
        if method == "POST" and headers.get("content-type", "").partition(";")[0].strip() != "application/json":
            return "a request must be application/json"  # which another site cannot send without asking first
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point a name of its own at this machine, but it cannot own a bare address."""
        if not (parts := _HOST.fullmatch(host)):
            return False
        try:
            ipaddress.ip_address(parts[1] or parts[2])
        except ValueError:
            return parts[2] in self._names
        return True
