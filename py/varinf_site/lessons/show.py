"""Replaces `from module import name  # show` with that name's real source."""

import ast
import re
from collections.abc import Iterator
from importlib.util import resolve_name

from varinf_site.problems import Place
from varinf_site.project import Project

_MARK = re.compile(r"#\s*show\s*$")


def expand(code: str, place: Place, project: Project) -> str:
    """`code`, whose fence opens at `place`, as the reader's editor holds it.

    The shown source goes below the cell's opening imports, which gain whatever it needs.
    """
    lines = code.split("\n")
    if not any(map(_MARK.search, lines)):
        return code
    body = parse_code(code, place).body
    marked = {
        node: range(node.lineno - 1, node.end_lineno or node.lineno)
        for node in body
        if isinstance(node, ast.ImportFrom)
        and any(map(_MARK.search, lines[node.lineno - 1 : node.end_lineno]))
    }
    dropped = {index for span in marked.values() for index in span}
    for index, line in enumerate(lines):
        if _MARK.search(line) and index not in dropped:
            raise place.below(index + 1).problem("`# show` belongs on a `from … import …` line")

    known = {name for node in body if _is_import(node) for name in _bound(node)}
    needs: dict[str, list[str]] = {}
    sources: list[str] = []
    for node in marked:
        sources += _definitions(node, place.below(node.lineno), project, known, needs)

    first = next((node for node in body if not _is_import(node)), None)
    split = max(
        (n.end_lineno or 0 for n in body if not first or n.lineno < first.lineno), default=0
    )
    head = [line for index, line in enumerate(lines[:split]) if index not in dropped]
    tail = [line for index, line in enumerate(lines) if index >= split and index not in dropped]
    added = [f"{opening} {', '.join(names)}" for opening, names in needs.items()]
    is_own = re.compile(rf"from ({'|'.join(project.own_packages)})\b").match
    ours = list(filter(is_own, added))
    own = next((index for index, line in enumerate(head) if is_own(line)), len(head))
    others = "\n".join(head[:own]).strip("\n").split("\n\n")
    others[-1] += "".join(f"\n{line}" for line in added if line not in ours)
    groups = [*others, "\n".join(head[own:] + ours)]
    parts = [*groups, *sources, "\n".join(tail)]
    return "\n\n".join(part.strip("\n") for part in parts if part.strip())


def parse_code(code: str, place: Place) -> ast.Module:
    try:
        return ast.parse(code)
    except SyntaxError as error:
        raise place.below(error.lineno or 0).problem(f"SyntaxError: {error.msg}") from None


class _Module:
    """A module of the course, and the statement that binds each of its names."""

    def __init__(self, name: str, project: Project, place: Place) -> None:
        if not (path := project.source_of(name)):
            raise place.problem(f"`# show` needs a module of the course, and {name} is not one")
        self.name, self.source = name, path.read_text(encoding="utf-8-sig")
        self.package = name if path.name == "__init__.py" else name.rpartition(".")[0]
        body = parse_code(self.source, Place(path, 0)).body
        # A package that imports lazily tells type checkers of its names under an `if`.
        guarded = [n for s in body if isinstance(s, ast.If) for n in s.body if _is_import(n)]
        self.bound = {name: s for s in [*guarded, *body] for name in _bound(s)}

    def origin(self, statement: ast.ImportFrom) -> str:
        return resolve_name("." * statement.level + (statement.module or ""), self.package)

    def import_of(self, name: str) -> tuple[str, str]:
        """The opening of a line that imports this name for a cell, and the rest."""
        statement = self.bound[name]
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            return f"from {self.name} import", name
        alias = ast.unparse(statement.names[_bound(statement).index(name)])
        if isinstance(statement, ast.Import):
            return "import", alias
        return f"from {self.origin(statement)} import", alias


def _home(alias: ast.alias, name: str, project: Project, place: Place) -> _Module:
    """The module that defines a name, which may have passed through others."""
    module = _Module(name, project, place)
    statement = module.bound.get(alias.name)
    if isinstance(statement, ast.ImportFrom) and alias.name in [a.name for a in statement.names]:
        origin = module.origin(statement)
        if origin != name and project.source_of(origin):
            return _home(alias, origin, project, place)
    if statement is None or _is_import(statement) or alias.asname:
        own = ", ".join(each for each, bound in module.bound.items() if not _is_import(bound))
        raise place.problem(f"cannot show `{ast.unparse(alias)}`: {name} defines {own}")
    return module


def _definitions(
    node: ast.ImportFrom,
    place: Place,
    project: Project,
    known: set[str],
    needs: dict[str, list[str]],
) -> Iterator[str]:
    """Yield the source of each imported name, and add the imports that it needs to `needs`."""
    for alias in node.names:
        module = _home(alias, str(node.module), project, place)
        definition = module.bound[alias.name]
        for used in (n.id for n in ast.walk(definition) if isinstance(n, ast.Name)):
            if used in module.bound and used not in known and used not in _locals(definition):
                known.add(used)
                opening, name = module.import_of(used)
                needs.setdefault(opening, []).append(name)
        start = min(n.lineno for n in [definition, *getattr(definition, "decorator_list", [])])
        yield "\n".join(module.source.split("\n")[start - 1 : definition.end_lineno])


def _locals(definition: ast.stmt) -> set[str]:
    if not isinstance(definition, ast.FunctionDef):
        return set()
    return {argument.arg for argument in definition.args.args + definition.args.kwonlyargs}


def _is_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def _bound(node: ast.stmt) -> list[str]:
    match node:
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return [alias.asname or alias.name.partition(".")[0] for alias in names]
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Assign() | ast.AnnAssign():
            names_ = (n for n in ast.walk(node) if isinstance(n, ast.Name))
            return [n.id for n in names_ if isinstance(n.ctx, ast.Store)]
    return []
