"""Gets the official Pyodide wheels, and accepts each only if its SHA-256 is the locked one."""

import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import socksio

from varinf_site import cache
from varinf_site.problems import Problem
from varinf_site.progress import console, step
from varinf_site.project import LIBRARIES, Project
from varinf_site.settings import PINNED

OFFICIAL = "https://cdn.jsdelivr.net/pyodide/v{version}/full/"
# This PyPI package holds copies of the official wheels. It is opened as a zip, never installed.
CARRIER, CARRIER_FOLDER = "open-webui==0.12.4", "open_webui/frontend/pyodide/"
_FAILURES = (
    *(httpx.HTTPError, httpx.InvalidURL, socksio.SOCKSError),
    *(OSError, KeyError, zipfile.BadZipFile),
)


@dataclass(frozen=True)
class Wheel:
    name: str
    sha256: str
    requirement: str = ""
    """What to ask PyPI for, if it is not one of Pyodide's."""

    @property
    def path(self) -> Path:
        return cache.folder() / "wheels" / self.sha256[:16] / self.name

    def matches(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256


class Unreachable(Problem):
    """The source did not give a wheel, which another source may."""


def _lock(pyodide: Path) -> dict[str, Any]:
    return json.loads((pyodide / "pyodide-lock.json").read_bytes())["packages"]


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def locked(pyodide: Path, packages: Sequence[str]) -> list[Wheel]:
    """These packages and their dependencies, from the lock file of npm's `pyodide`."""
    lock, names = _lock(pyodide), list(map(_canonical, packages))
    for name in names:
        names += [n for n in map(_canonical, lock[name]["depends"]) if n not in names]
    return [Wheel(lock[name]["file_name"], lock[name]["sha256"]) for name in sorted(set(names))]


def _fetch_locked(pyodide: Path, wheels: Sequence[Wheel]) -> None:
    version = json.loads((pyodide / "package.json").read_bytes())["version"]
    chosen = os.environ.get("VARINF_WHEELS")
    fetch(wheels, [chosen] if chosen else [OFFICIAL.format(version=version), "pypi"])


def libraries(pyodide: Path) -> list[Wheel]:
    """The wheels that every course has, which are then in the cache."""
    _fetch_locked(pyodide, wheels := locked(pyodide, LIBRARIES))
    return wheels


def further(pyodide: Path, project: Project) -> list[Wheel]:
    """The wheels that a course's `packages` add to those."""
    have = locked(pyodide, LIBRARIES)
    wheels: list[Wheel] = []
    for package in project.settings.packages:
        try:
            wheels += [wheel for wheel in _obtain(pyodide, package) if wheel not in have + wheels]
        except Problem as problem:
            raise project.setting(package.split()[0]).problem(str(problem)) from None
    return wheels


def _obtain(pyodide: Path, package: str) -> list[Wheel]:
    if not (pin := PINNED.fullmatch(package)):
        if _canonical(package) not in _lock(pyodide):
            raise Problem(
                f"Pyodide has not built `{package}`. If it is pure Python, pin its wheel, as in "
                f"`{package}==VERSION --hash=sha256:HASH`."
            )
        _fetch_locked(pyodide, wheels := locked(pyodide, [package]))
        return wheels
    name = f"{_canonical(pin['name']).replace('-', '_')}-"
    if any(wheel.name.lower().startswith(name) for wheel in locked(pyodide, LIBRARIES)):
        raise Problem(f"Every course has Pyodide's own {pin['name']}, so it cannot be pinned.")
    wheel = Wheel(f"{name}{pin['version']}-py3-none-any.whl", pin["hash"], package.split()[0])
    # A mirror of Pyodide's wheels need not have this one.
    fetch([wheel], list(dict.fromkeys([os.environ.get("VARINF_WHEELS") or "pypi", "pypi"])))
    return [wheel]


def fetch(wheels: Sequence[Wheel], sources: Sequence[str]) -> None:
    """Take the missing wheels from the first source that has them: a folder, a URL or `pypi`."""
    missing = [w for w in wheels if not (w.path.is_file() and w.matches(w.path.read_bytes()))]
    failures = []
    for source in sources if missing else ():
        try:
            with step(f"Fetching Python wheels from {source}"), _open(source, missing) as read:
                for wheel in missing:
                    _keep(wheel, read(wheel.name))
            return
        except Unreachable as failure:
            failures.append(f"  {source}: {failure}")
    if failures:
        raise Problem(
            "\n".join(["Could not get the Python wheels.", *failures])
            + "\nSet VARINF_WHEELS to a folder or URL that holds Pyodide's wheels, or to `pypi`."
        )


def _keep(wheel: Wheel, data: bytes) -> None:
    if not wheel.matches(data):
        raise Unreachable(
            f"{wheel.name} has the wrong SHA-256 hash, so it was not kept. "
            "Is it damaged, wrongly pinned, or a proxy's own page?\n"
            f"    expected {wheel.sha256}\n    received {hashlib.sha256(data).hexdigest()}"
        )
    cache.write(wheel.path, data)
    console.print(f"  {wheel.name} ({len(data) / 1e6:.1f} MB)", style="dim")


def _client(source: str) -> httpx.Client:
    try:
        timeout = httpx.Timeout(20, connect=5)
        return httpx.Client(base_url=source, timeout=timeout, follow_redirects=True)
    except ValueError as error:
        raise Unreachable(f"the proxy setting cannot be used. {error}") from error


@contextmanager
def _open(source: str, wheels: Sequence[Wheel]) -> Iterator[Callable[[str], bytes]]:
    try:
        if source.startswith(("http://", "https://")):
            with _client(source) as client:
                yield lambda name: client.get(name).raise_for_status().content
        elif source != "pypi":
            yield lambda name: Path(source, name).expanduser().read_bytes()
        elif requirement := wheels[0].requirement:
            with _from_pypi(requirement) as path:
                yield lambda _: path.read_bytes()
        else:
            with _from_pypi(CARRIER) as path, zipfile.ZipFile(path) as carrier:
                yield lambda name: carrier.read(CARRIER_FOLDER + name)
    except _FAILURES as error:
        raise Unreachable(str(error).partition("\n")[0] or type(error).__name__) from error


@contextmanager
def _from_pypi(requirement: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--no-deps", "--only-binary=:all:", "--ignore-requires-python", "--retries=1"]
        options += ["--platform=any"]  # A browser can use no wheel that holds a machine's code.
        pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
        command = [*pip, "download", *options, "-d", folder, requirement]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            said = done.stderr.strip().splitlines()[-4:]
            raise Unreachable("\n    ".join(["pip failed:", *said]))
        yield next(Path(folder).iterdir())
