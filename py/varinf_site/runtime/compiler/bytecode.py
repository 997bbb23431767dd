"""Compiles Python files. Third-party libraries are made lean on the way."""

import ast
import importlib.util
import marshal
import sys
import warnings
from pathlib import Path

from . import shortcuts
from .deferral import defer_imports

LIBRARY = "/lib/python3.14/"
_NEEDED = "__import__('varinf_live.library_hooks.docstrings').library_hooks.docstrings.needed"
_UNCHECKED = (0b01).to_bytes(4, "little")  # PEP 552: never compare the bytecode with its source


def strip_docstrings(node: ast.AST) -> None:
    """Drop docstrings as `-OO` does, but of the asserts only those about docstrings."""
    documented = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
    if isinstance(node, documented) and ast.get_docstring(node, clean=False) is not None:
        node.body = node.body[1:] or [ast.copy_location(ast.Pass(), node.body[0])]
    if isinstance(node, ast.Assert) and "__doc__" in ast.unparse(node.test):
        node.test = ast.copy_location(ast.Constant(True), node.test)
    for field in ("body", "orelse", "finalbody", "handlers"):
        for child in getattr(node, field, ()):
            strip_docstrings(child)


def notice_docstring_reads(tree: ast.Module) -> None:
    """A function that reads a docstring and writes none is about to show it, and needs it."""

    class Wrap(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            self.generic_visit(node)
            match node:
                case ast.Attribute(attr="__doc__") | ast.Call(func=ast.Attribute(attr="getdoc")):
                    call = ast.Call(ast.parse(_NEEDED, mode="eval").body, [node], [])
                    for part in ast.walk(call.func):
                        ast.copy_location(part, node)
                    return ast.copy_location(call, node)
            return node

    for function in [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]:
        uses = [node for node in ast.walk(function) if isinstance(node, ast.Attribute)]
        if {type(use.ctx) for use in uses if use.attr in ("__doc__", "getdoc")} == {ast.Load}:
            Wrap().visit(function)


def _module_name(path: Path) -> str:
    """`site-packages/a/b.py` is `a.b`."""
    return ".".join([*path.parts[1:-1], path.name.partition(".")[0]])


def compile_file(root: Path, name: str, lean: bool, extensions: set[str]) -> None:
    source = (root / name).read_bytes()
    if lean:
        source = shortcuts.apply(name.partition("/")[2], source)
    try:
        tree = ast.parse(source, name)
    except SyntaxError:
        if lean:
            raise
        return  # Some wheels hold templates or Python 2. An import of one fails by itself.
    if lean:
        strip_docstrings(tree)
        if b"__doc__" in source or b"getdoc" in source:
            notice_docstring_reads(tree)
        defer_imports(tree, _module_name(Path(name)), extensions)
    code = compile(tree, LIBRARY + name, "exec", dont_inherit=True, optimize=0)
    target = Path(importlib.util.cache_from_source(str(root / name)))
    target.parent.mkdir(exist_ok=True)
    target.write_bytes(importlib.util.MAGIC_NUMBER + _UNCHECKED + bytes(8) + marshal.dumps(code))


def main(root: str, files: list[tuple[str, bool]]) -> None:
    sys.setrecursionlimit(3000)
    warnings.simplefilter("ignore")
    extensions = {_module_name(path.relative_to(root)) for path in Path(root).rglob("*.so")}
    for name, lean in files:
        compile_file(Path(root), name, lean, extensions)
