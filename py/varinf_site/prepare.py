"""Runs the lessons' code in Pyodide, for the figures, frames and packs that a page starts with."""

import json
from collections.abc import Sequence
from functools import cache as remember
from pathlib import Path
from typing import Any

from varinf_site import cache
from varinf_site.interpreter import Answer, Interpreter
from varinf_site.languages import Catalogues
from varinf_site.lessons.blocks import Cell, Exercise, Page, StepperBlock
from varinf_site.lessons.verify import run_cell
from varinf_site.progress import console, in_parallel
from varinf_site.runtime.build import Runtime
from varinf_site.runtime.tree import SITE

Live = Cell | Exercise | StepperBlock
Prepared = dict[str, Any]
"""The `files` that a block opened, with its `figures`, or a stepper's data `by_language`."""


def own_files(files: Sequence[str]) -> list[str]:
    """Those that belong to `varinf` or `varinf_live`."""
    return [name for name in files if name.startswith(f"{SITE}/varinf")]


class Preparer:
    """Caches each block's result while it and the library code that it ran are unchanged."""

    def __init__(self, runtime: Runtime, catalogues: Catalogues) -> None:
        self._runtime, self._catalogues = runtime, catalogues
        self._words = cache.digest(catalogues)
        self._read: dict[Path, Prepared] = {}

    def prepare(self, pages: Sequence[Page]) -> None:
        # Each stepper gets its own interpreter, so that it is not charged with a cell's imports.
        steppers = {block.id: [block] for page in pages for block in page.steppers}
        batches: list[Sequence[Live]] = [*steppers.values(), *(page.runs for page in pages)]
        stale = [[block for block in batch if not self._is_fresh(block)] for batch in batches]
        stale = [batch for batch in stale if batch]
        names = [f"#{block.id}" for batch in stale for block in batch]
        what = ", ".join(names) if len(names) <= 5 else f"{len(names)} blocks"
        in_parallel(f"Running {what} in Pyodide", self._run_batch, stale)

    def __getitem__(self, block: Live) -> Prepared:
        path = self._path(block)
        if path not in self._read:
            self._read[path] = json.loads(path.read_bytes())
        return self._read[path]

    def _path(self, block: Live) -> Path:
        match block:
            case Cell():
                inputs = [block.code]
            case Exercise():
                inputs = [block.solution, block.check]
            case StepperBlock():
                inputs = [block.id, self._words]
        key = cache.digest(self._runtime.libraries.name, inputs)
        return cache.folder() / "blocks" / f"{key}.json"

    def _version(self, files: Sequence[str]) -> str:
        own = (self._runtime.own_code / name for name in own_files(files))
        return cache.digest(*map(_content_digest, own))

    def _is_fresh(self, block: Live) -> bool:
        prepared = self[block] if self._path(block).is_file() else None
        return prepared is not None and prepared["version"] == self._version(prepared["files"])

    def _run_batch(self, blocks: Sequence[Live]) -> None:
        with self._runtime.interpreter() as python:
            for block in blocks:
                answer, prepared = self._run(python, block)
                files = answer.result["opened"]
                prepared |= {"files": files, "version": self._version(files)}
                cache.write(self._path(block), json.dumps(prepared).encode())
                self._read[self._path(block)] = prepared

    def _run(self, python: Interpreter, block: Live) -> tuple[Answer, Prepared]:
        if isinstance(block, Exercise):
            return python.ask(
                block.place, "run", {"code": block.solution, "check": block.check}
            ), {}
        if isinstance(block, Cell):
            answer = run_cell(python, block)
            if answer.text != (block.output or "").strip("\n"):
                console.print(
                    f"{block.place}: in Pyodide, #{block.id} does not print its documented output, "
                    f"but:\n{answer.text}",
                    style="yellow",
                )
            return answer, {"figures": [figure["svg"] for figure in answer.of_kind("figure")]}
        by_language = {}
        for language, catalogue in self._catalogues.items():
            answer = python.ask(block.place, "describe", {"name": block.id}, catalogue=catalogue)
            if refusal := answer.result.get("impossible"):
                raise block.place.problem(f"the stepper refuses its defaults: {refusal['message']}")
            by_language[language] = {k: v for k, v in answer.result.items() if k != "opened"}
        return answer, {"by_language": by_language}


@remember
def _content_digest(path: Path) -> str:
    """The path is inside a cache entry, whose files never change."""
    return cache.digest(path) if path.is_file() else ""
