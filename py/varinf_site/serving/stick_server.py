"""Serves the course in this folder to this computer. Run it with any Python 3.7 or later."""

import contextlib
import functools
import http.server
import pathlib
import sys


class Handler(http.server.SimpleHTTPRequestHandler):
    """On Windows the registry may call a script plain text, which a browser will not run."""

    extensions_map = {  # noqa: RUF012
        ".html": "text/html",
        ".js": "text/javascript",
        ".css": "text/css",
        ".svg": "image/svg+xml",
        ".json": "application/json",
    }

    def log_message(self, *_: object) -> None:
        pass


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 128
    # On Windows this setting would let it share a port that another server is using.
    allow_reuse_address = sys.platform != "win32"


def main() -> None:
    handler = functools.partial(Handler, directory=str(pathlib.Path(__file__).resolve().parent))
    # Work is saved for each port, so the same one is tried first every time.
    for port in map(int, sys.argv[1:]) if sys.argv[1:] else range(8000, 8020):
        with contextlib.suppress(OSError), Server(("127.0.0.1", port), handler) as server:
            print(f"The course is at http://127.0.0.1:{server.server_port}/", flush=True)
            with contextlib.suppress(KeyboardInterrupt):
                server.serve_forever()
            return
    sys.exit("That port is in use. Give another, as in: python3 serve.py 9000")


if __name__ == "__main__":
    main()
