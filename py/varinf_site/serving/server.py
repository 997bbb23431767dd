"""Serves a built site, and nothing outside it, to one author or to a room."""

import asyncio
import contextlib
import mimetypes
import re
import socket
from collections.abc import Iterator
from pathlib import Path

import ifaddr
import uvicorn
from starlette.middleware.gzip import GZipMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from varinf_site.problems import Problem

LOOPBACK = "127.0.0.1"
_NAMED_BY_CONTENT = re.compile(
    r"/assets/(python|varinf|figures|(stylesheets|javascripts)/.*\.min\.\w+$)"
)
# Some systems' own tables call this plain text, which a browser will not run as a module.
mimetypes.add_type("text/javascript", ".js")


class Site:
    """An ASGI application. Pages that are listening reload when `rebuilt` is called."""

    def __init__(self, folder: Path) -> None:
        self._files = StaticFiles(directory=folder, html=True)
        self._gzipped = GZipMiddleware(self._files, compresslevel=5)
        self._listeners: set[WebSocket] = set()
        self._loop: asyncio.AbstractEventLoop | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await self._listen(WebSocket(scope, receive, send))
            return

        async def send_with_lifetime(message: Message) -> None:
            if message["type"] == "http.response.start":
                named_by_content = (
                    _NAMED_BY_CONTENT.match(scope["path"]) and message["status"] < 400
                )
                lifetime = b"max-age=31536000, immutable" if named_by_content else b"no-cache"
                message["headers"] = [*message["headers"], (b"cache-control", lifetime)]
            await send(message)

        compressed = scope["path"].endswith((".zst", ".woff2"))
        await (self._files if compressed else self._gzipped)(scope, receive, send_with_lifetime)

    async def _listen(self, page: WebSocket) -> None:
        self._loop = asyncio.get_running_loop()
        await page.accept()
        self._listeners.add(page)
        with contextlib.suppress(WebSocketDisconnect):
            await page.receive_text()
        self._listeners.discard(page)

    def rebuilt(self) -> None:
        for page in list(self._listeners):
            assert self._loop
            asyncio.run_coroutine_threadsafe(page.send_text(""), self._loop)


def listen(host: str, port: int | None) -> socket.socket:
    """With no port given, take 8000 or the next that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in range(8000, 8020) if port is None else [port]:
        try:
            return socket.create_server((host, candidate), family=family, backlog=1024)
        except OSError as error:
            reason = error.strerror
    raise Problem(f"Cannot listen on {host}, port {candidate}: {reason}. Try another --port.")


def addresses(listener: socket.socket) -> Iterator[str]:
    """What to type in a browser. For every interface, that is each address of this machine."""
    host, port = listener.getsockname()[:2]
    hosts = [host]
    if host in ("0.0.0.0", "::"):
        hosts = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4]
    for name in sorted(hosts, key=lambda name: name.startswith("127.")):
        yield f"http://{f'[{name}]' if ':' in name else name}:{port}/"


def run(site: Site, listener: socket.socket) -> None:
    settings = uvicorn.Config(
        site, lifespan="off", log_level="warning", timeout_graceful_shutdown=1
    )
    uvicorn.Server(settings).run([listener])
