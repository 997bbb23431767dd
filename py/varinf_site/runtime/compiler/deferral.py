"""Puts off a library's import of something large until a function that uses it is called.

`import scipy.stats` would otherwise download and import most of SciPy. An import is put off only
where that cannot be noticed: nothing else binds its name, and only functions read it.
"""

import ast
import re
from collections import defaultdict
from importlib.util import resolve_name

# None of these registers anything with its importer as a side effect.
_LARGE = re.compile(
    r"scipy\.optimize\._highspy|scipy\.sparse\.(linalg|csgraph)|scipy\.linalg\.interpolative"
    r"|scipy\.(fft|integrate|interpolate|linalg|ndimage|optimize|signal|sparse|spatial|special)\b"
    r"|scipy\.(stats|constants)\b|sklearn\.(?!utils|base|exceptions)[a-z]\w+"
    r"|(joblib|PIL|kiwisolver|dateutil|pyparsing|matplotlib\._mathtext)\b"
)
# A module that has one of these can reach its globals in ways that are not visible here.
_OPAQUE = {"globals", "eval", "exec", "dir", "vars", "__getattr__", "__dir__"}
# These use them only to list their distributions, or on a namespace of their own.
_TRANSPARENT = re.compile(
    r"scipy\.(stats\._(distn_infrastructure|(continuous|discrete)_distns)|optimize\._optimize)"
    r"|matplotlib\.colors"
)
DEFERRED = "__import__('varinf_live.library_hooks.deferred').library_hooks.deferred"
_SELF = "__this_module__"


def defer_imports(tree: ast.Module, module: str, extensions: set[str]) -> None:
    """Rewrite the tree of `module` in place. `extensions` names the modules compiled from C."""
    candidates = _candidates(tree, module, extensions)
    if not candidates:
        return
    uses = _Uses()
    uses.visit(tree)
    mentioned = {*uses.at_import, *uses.in_functions, *uses.bindings}
    if _OPAQUE & mentioned and not _TRANSPARENT.fullmatch(module):
        return
    deferred = {
        name: "; ".join(statements)
        for name, statements in candidates.items()
        if name in uses.in_functions - uses.at_import and uses.bindings[name] == len(statements)
    }
    if not deferred:
        return
    for node in tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [alias for alias in node.names if _bound(alias) not in deferred]
    tree.body = [node for node in tree.body if getattr(node, "names", True)]
    _ThroughModule(set(deferred)).visit(tree)
    hook = f"{DEFERRED}.install(globals(), {deferred!r})"
    after_futures = sum(getattr(node, "module", "") == "__future__" for node in tree.body)
    tree.body[after_futures:after_futures] = ast.parse(f"{_SELF} = {hook}").body
    ast.fix_missing_locations(tree)


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _candidates(tree: ast.Module, module: str, extensions: set[str]) -> dict[str, list[str]]:
    """Each name imported at the top level from something large, with the statements that do it."""
    found = defaultdict(list)
    for node in tree.body:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        for alias in node.names:
            origin, target, statement = "", alias.name, f"import {ast.unparse(alias)}"
            if isinstance(node, ast.ImportFrom):
                relative = "." * node.level + (node.module or "")
                origin = resolve_name(relative, module.rpartition(".")[0])
                target, statement = f"{origin}.{alias.name}", f"from {origin} {statement}"
            large = _LARGE.match(target)
            foreign = large and not module.startswith(large[0])
            compiled = target.startswith(("scipy.", "sklearn.")) and {origin, target} & extensions
            if (foreign or compiled) and alias.name != "*":
                found[_bound(alias)].append(statement)
    return found


class _Uses(ast.NodeVisitor):
    """Where each name is read, and how often it is bound, in any scope of a module."""

    def __init__(self) -> None:
        self.at_import: set[str] = set()
        self.in_functions: set[str] = set()
        self.bindings: dict[str, int] = defaultdict(int)
        self._depth = 0

    def visit(self, node: ast.AST) -> None:
        match node:
            case ast.Name(id=name, ctx=ast.Load()) if self._depth:
                self.in_functions.add(name)
            case ast.Name(id=name, ctx=ast.Load()):
                self.at_import.add(name)
            case ast.Name(id=name) | ast.arg(arg=name):
                self.bindings[name] += 1
            case ast.alias():
                self.bindings[_bound(node)] += 1
            case _ if isinstance(defined := getattr(node, "name", None), str):
                self.bindings[defined] += 1
        is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
        for field, value in ast.iter_fields(node):
            inside = is_function and field == "body"
            self._depth += inside
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    self.visit(child)
            self._depth -= inside


class _ThroughModule(ast.NodeTransformer):
    """Reads each deferred name as an attribute of the module, whose `__getattr__` imports it."""

    def __init__(self, names: set[str]) -> None:
        self._names = names

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self._names:
            return node
        attribute = ast.Attribute(ast.Name(_SELF, ast.Load()), node.id, ast.Load())
        return ast.copy_location(attribute, node)
