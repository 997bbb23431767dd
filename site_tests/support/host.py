"""A static host on loopback, which can be as slow, careless or broken as a real one."""

import contextlib
import gzip
import mimetypes
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

COMPRESSIBLE = {".html", ".js", ".mjs", ".css", ".json", ".svg", ".wasm", ".txt", ".ipynb"}
TYPES = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}
CHUNK = 16_384


@dataclass
class Sent:
    path: str
    status: int
    size: int = 0


@cache
def gzipped(path, _modified):
    return gzip.compress(path.read_bytes(), 6)


class Link:
    """One line that every connection shares."""

    def __init__(self, megabits, round_trip=0.04):
        self.rate, self.round_trip = megabits * 1e6 / 8, round_trip
        self._free_at, self._lock = 0.0, threading.Lock()

    def carry(self, size):
        with self._lock:
            # A little slack, so that oversleeping does not leave the line idle.
            self._free_at = done = max(self._free_at, time.monotonic() - 0.005) + size / self.rate
        time.sleep(max(done - time.monotonic(), 0))


class Host(ThreadingHTTPServer):
    """Serves `folder` under a sub-path, caching as GitHub Pages does.

    `careless` compresses nothing and mislabels `.mjs` and `.wasm`. `fault(path)` may return
    "404", "502", "cut", "garbled" or "stall" to spoil that answer, or "rewritten" to alter a page.
    """

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, folder, prefix="/some/course/", *, careless=False, link=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.prefix, self.careless, self.link = folder, prefix, careless, link
        self.fault = lambda path: None
        self.log, self.connections = [], set()
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = self.origin + prefix
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    @property
    def bytes_sent(self):
        return sum(sent.size for sent in self.log)

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def __exit__(self, *_):
        self.stop()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.add(self.connection)
        if self.server.link:
            time.sleep(self.server.link.round_trip)
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass

    def do_GET(self):
        host = self.server
        address = unquote(urlsplit(self.path).path)
        name = address.removeprefix(host.prefix) + ("index.html" if address.endswith("/") else "")
        path, fault = host.folder / name, host.fault(name)
        found = address.startswith(host.prefix) and ".." not in name and path.is_file()
        if host.link:
            time.sleep(host.link.round_trip)
        if fault == "stall":
            host.stopped.wait(120)
        elif fault == "502":
            self.answer(name, 502, {"Content-Type": "text/html"}, b"Bad gateway")
        elif found and fault != "404":
            self.send_file(name, path, fault)
        else:
            page = host.folder / "404.html"
            body = page.read_bytes() if page.is_file() else b""
            self.answer(name, 404, {"Content-Type": "text/html"}, body)

    def send_file(self, name, path, fault):
        tag = f'"{path.stat().st_mtime_ns}"'
        kind = TYPES.get(path.suffix) or mimetypes.guess_type(path)[0]
        if self.server.careless and path.suffix in (".mjs", ".wasm"):
            kind = "text/plain"
        headers = {
            "Content-Type": kind or "application/octet-stream",
            "Cache-Control": "max-age=600",
            "ETag": tag,
        }
        if self.headers.get("If-None-Match") == tag and not fault:
            self.answer(name, 304, headers, b"")
            return
        if path.suffix in COMPRESSIBLE and not self.server.careless:
            body, headers["Content-Encoding"] = gzipped(path, tag), "gzip"
        else:
            body = path.read_bytes()
        if fault == "rewritten" and path.suffix == ".html":
            body = path.read_bytes().replace(
                b"</body>", b"<script>self.counted = 1</script></body>"
            )
            headers.pop("Content-Encoding", None)
        if fault == "garbled":
            body = body[:100] + bytes(255 - byte for byte in body[100:200]) + body[200:]
        self.answer(name, 200, headers, body, cut=fault == "cut")

    def answer(self, name, status, headers, body, cut=False):
        sent = Sent(name, status)
        self.server.log.append(sent)
        self.send_response(status)
        for header, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(header, str(value))
        self.end_headers()
        if cut:
            body, self.close_connection = body[: len(body) // 2], True
        for start in range(0, len(body), CHUNK):
            chunk = body[start : start + CHUNK]
            if self.server.link:
                self.server.link.carry(len(chunk))
            self.wfile.write(chunk)
            sent.size += len(chunk)


@contextmanager
def started(command, folder, log):
    """A server in its own process, and the first address that it prints."""
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True
    ) as server:
        try:
            yield next(word for word in server.stdout.readline().split() if word.startswith("http"))
        finally:
            server.terminate()
