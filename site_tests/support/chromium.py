"""Finds the system's Chromium, for the browser tests and the benchmarks."""

import os
import shutil

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
# A name that is not localhost makes a page insecure, as on a classroom's plain HTTP.
ARGUMENTS = ["--disable-quic", "--host-resolver-rules=MAP classroom.test 127.0.0.1"]


def launch_options():
    path = os.environ.get("VARINF_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if not path or not os.path.exists(path):
        raise RuntimeError(
            "The browser tests need Chromium. Install it with `sudo apt-get install chromium`, "
            "or set VARINF_CHROMIUM to the browser's path."
        )
    return {"executable_path": path, "args": ARGUMENTS}
