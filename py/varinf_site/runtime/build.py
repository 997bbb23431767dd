"""Makes the runtime: the packs, and the manifest that tells a page which to fetch."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from varinf_site import cache
from varinf_site.interpreter import Interpreter
from varinf_site.node import Node
from varinf_site.problems import Place
from varinf_site.progress import in_parallel
from varinf_site.project import Project
from varinf_site.runtime import linker, packs, programs, tree, wheels

_HERE = Path(__file__).parent
_RUNNER = (
    "aftermath",
    "deferred",
    "docstrings",
    "folders",
    "inventory",
    "linear_algebra",
    "errors",
    "event_loop",
    "figures",
    "isolation",
    "output",
    "runner",
    "service",
    "warming",
)


@dataclass(frozen=True)
class Runtime:
    node: Node
    libraries: Path
    own_code: Path
    loader: Path
    packed: tuple[Path, ...] = ()

    def interpreter(self, *, from_source: bool = False) -> Interpreter:
        """Pyodide under Node, on the browser's files. It reports those that it opens."""
        settings = {
            "pyodide": str(self.node.package("pyodide")),
            "loader": str(self.loader / "loader.mjs"),
            "trees": [str(self.libraries), str(self.own_code)],
            "fromSource": from_source,
        }
        return Interpreter([*self.node.tool("python"), json.dumps(settings)], {})

    @cached_property
    def _volumes(self) -> list[dict[str, Any]]:
        return [json.loads((folder / "volume.json").read_bytes()) for folder in self.packed]

    @cached_property
    def _pack_of(self) -> dict[str, str]:
        return {name: pack for v in self._volumes for pack, names in v["packs"] for name in names}

    def packs_for(self, files: Iterable[str]) -> list[str]:
        """The packs that hold these files, in the order in which they are first needed."""
        return list(dict.fromkeys(self._pack_of[name] for name in files if name in self._pack_of))

    @cached_property
    def manifest(self) -> dict[str, Any]:
        traces = self._volumes[0]["traces"]
        start = self.packs_for(traces[programs.START])
        by_package = defaultdict(list)
        for name in self._pack_of:
            parts = [part for part in name.split("/")[:-1] if part != "__pycache__"]
            if parts[:1] == [tree.SITE] and len(parts) > 2 and name.endswith((".pyc", ".so")):
                by_package[".".join(parts[1:3])].append(name)
        public = {name: files for name, files in by_package.items() if "._" not in name}
        return {
            **json.loads((self.loader / "core.json").read_bytes()),
            "volumes": [volume["index"] for volume in self._volumes],
            "start": start,
            "imports": {
                module: [pack for pack in self.packs_for(files) if pack not in start]
                for module, files in (public | traces).items()
                if module != programs.START
            },
        }

    @property
    def all_packs(self) -> list[str]:
        core = [self.manifest["wasm"], self.manifest["loader"], *self.manifest["volumes"]]
        return sorted({*core, *self._pack_of.values()})


def build_runtime(node: Node, project: Project) -> Runtime:
    pyodide = node.package("pyodide")
    libraries = tree.libraries(node, wheels.obtain(pyodide))
    own_code = tree.own_code(node, project)
    key = cache.digest(pyodide / "package.json", _HERE / "linker.py")
    loader = cache.entry("loader", key, lambda out: _write_core(pyodide, out))
    unpacked = Runtime(node, libraries, own_code, loader)

    runner = [project.code / "varinf_live" / f"{name}.py" for name in _RUNNER]
    key = cache.digest(libraries.name, programs.PROGRAMS, *runner)
    traced = cache.entry("traces", key, lambda out: _trace(unpacked, out)) / "traces.json"
    traces = json.loads(traced.read_bytes())

    def volume(root: Path, title: str) -> Path:
        key = cache.digest(root.name, traced, _HERE / "packs.py", Path(__file__))
        return cache.entry("volumes", key, lambda out: _write_volume(root, traces, title, out))

    packed = volume(libraries, "Packing the libraries (once)"), volume(own_code, "Packing varinf")
    return Runtime(node, libraries, own_code, loader, packed)


def _write_core(pyodide: Path, out: Path) -> None:
    loader = linker.patched((pyodide / "pyodide.asm.mjs").read_text(encoding="utf-8")).encode()
    (out / "loader.mjs").write_bytes(loader)
    core = {
        "wasm": packs.store((pyodide / "pyodide.asm.wasm").read_bytes()),
        "loader": packs.store(loader),
        "info": json.loads((pyodide / "pyodide-lock.json").read_bytes())["info"],
    }
    (out / "core.json").write_text(json.dumps(core))


def _trace(runtime: Runtime, out: Path) -> None:
    place = Place(_HERE / "programs.py", 1)

    def opened_by(module: str) -> list[str]:
        with runtime.interpreter() as python:
            answer = python.ask(place, "run", {"code": programs.PROGRAMS[module]})
        if module != programs.START and (errors := answer.of_kind("error")):
            raise place.problem(f"the program for {module} failed:\n{errors[0]['text']}")
        return answer.result["opened"]

    modules = list(programs.PROGRAMS)
    traces = in_parallel("Tracing which files programs open (once)", opened_by, modules)
    (out / "traces.json").write_text(json.dumps(dict(zip(modules, traces, strict=True))))


def _write_volume(root: Path, traces: dict[str, list[str]], title: str, out: Path) -> None:
    sizes = tree.listing(root)
    written = packs.write(root, packs.partition(sizes, traces), title)
    index = packs.store(json.dumps(packs.index(sizes, written), separators=(",", ":")).encode())
    (out / "volume.json").write_text(
        json.dumps({"index": index, "packs": written, "traces": traces})
    )
