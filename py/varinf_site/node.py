"""Node and the npm packages: it bundles web/, typesets formulas and runs Pyodide for the build."""

import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from varinf_site import cache
from varinf_site.problems import Problem
from varinf_site.progress import step
from varinf_site.project import Project

_NPM_FILES = ("package.json", "package-lock.json")


@dataclass(frozen=True)
class Node:
    program: str
    home: Path
    """Holds web/ and node_modules/."""

    @classmethod
    def set_up(cls, project: Project) -> "Node":
        program = shutil.which("node")
        version = _run([program, "--version"]).strip() if program else ""
        if not program or int(version.removeprefix("v").split(".")[0]) < 20:
            found = f"found {version}" if program else "it is not on PATH"
            raise Problem(f"Building the site needs Node 20 or later ({found}). See nodejs.org.")
        if (project.engine / "node_modules" / "pyodide").is_dir():
            return cls(program, project.engine)
        inputs = [*(project.engine / name for name in _NPM_FILES), *cache.files_in(project.web)]
        key = cache.digest_files(project.engine, inputs)
        return cls(program, cache.entry("node", key, lambda home: _install(project, home)))

    @property
    def installed(self) -> Path:
        """npm's record of the versions that it has installed."""
        return self.package(".package-lock.json")

    def package(self, name: str) -> Path:
        return self.home / "node_modules" / name

    def bundle(self, target: str, out: Path, **options: object) -> None:
        script = self.home / "web" / "bundle.mjs"
        _run([self.program, str(script), target, str(out), json.dumps(options)], cwd=self.home)

    def tool(self, name: str) -> list[str]:
        """The command for one of the scripts in web/node/."""
        web = self.home / "web"
        inputs = [self.installed, *cache.files_in(web, "*.ts", "*.mjs")]
        tools = cache.entry("tools", cache.digest(*inputs), lambda out: self.bundle("node", out))
        return [self.program, str(tools / f"{name}.mjs")]

    def run(self, name: str, request: object) -> str:
        """Give a script its request as JSON on standard input, and return what it prints."""
        return _run(self.tool(name), stdin=json.dumps(request))


def _install(project: Project, home: Path) -> None:
    if not (npm := shutil.which("npm")):
        raise Problem("Building the site needs npm, which comes with Node, and it is not on PATH.")
    shutil.copytree(project.web, home / "web")
    for name in _NPM_FILES:
        shutil.copy(project.engine / name, home)
    with step("Installing the npm packages"):
        _run([npm, "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=home)


def _run(command: list[str], *, cwd: Path | None = None, stdin: str = "") -> str:
    done = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise Problem(f"`{' '.join(command[:3])}` failed:\n{done.stderr.strip()[-3000:]}")
    return done.stdout
