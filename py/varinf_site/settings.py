"""What a course says of itself, under the `varinf` plugin in its mkdocs.yml."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import material
from mkdocs.exceptions import MkDocsException
from mkdocs.utils.yaml import yaml_load

from varinf_site.problems import Place, Problem

PALETTE = ("first", "second", "third", "fourth", "ink", "muted")
PINNED = re.compile(
    r"(?P<name>[\w.-]+)==(?P<version>[\w.!+]+) +--hash=sha256:(?P<hash>[0-9a-f]{64})"
)
_THEME_LANGUAGES = Path(material.__file__).parent / "templates" / "partials" / "languages"


@dataclass(frozen=True)
class Settings:
    """docs/manual/another-course.md explains each."""

    id: str
    python: list[str] = field(default_factory=list)
    steppers: str = ""
    packages: list[str] = field(default_factory=list)
    languages: dict[str, str] = field(default_factory=lambda: {"en": "English"})
    model_written: bool = False
    colours: dict[str, str] = field(default_factory=dict)
    lab: str = ""

    @property
    def translated(self) -> list[str]:
        return [language for language in self.languages if language != "en"]


def _is_like(pattern: str) -> Callable[[object], bool]:
    return lambda value: isinstance(value, str) and bool(re.fullmatch(pattern, value, re.ASCII))


def _list_of(is_right: Callable[[object], bool]) -> Callable[[object], bool]:
    return lambda value: isinstance(value, list) and all(map(is_right, value))


def _are_languages(value: object) -> bool:
    return (
        isinstance(value, dict)
        and "en" in value
        and all(map(_is_like("[a-z]{2}"), value))
        and all((_THEME_LANGUAGES / f"{code}.html").is_file() for code in value)
        and all(isinstance(name, str) for name in value.values())
    )


def _are_colours(value: object) -> bool:
    return isinstance(value, dict) and all(
        _is_like("[a-zA-Z]")(letter) and colour in PALETTE for letter, colour in value.items()
    )


_is_module = _is_like(r"[a-zA-Z]\w*(\.\w+)*")
_RULES: dict[str, tuple[Callable[[object], bool], str]] = {
    "id": (_is_like(r"[a-z0-9]+(-[a-z0-9]+)*"), "a name made of a-z, 0-9 and hyphens"),
    "python": (_list_of(_is_module), "a list of the modules and packages in py/, by name"),
    "steppers": (_is_module, "the name of a package in py/"),
    "packages": (
        _list_of(lambda value: _is_like(r"[\w.-]+")(value) or _is_like(PINNED.pattern)(value)),
        "a list of names from Pyodide's lock file, and of `NAME==VERSION --hash=sha256:HASH`",
    ),
    "languages": (
        _are_languages,
        "two-letter codes that Material for MkDocs has, with their names, starting `en: English`",
    ),
    "model_written": (lambda value: isinstance(value, bool), "true or false"),
    "colours": (_are_colours, f"single letters, each with one of {', '.join(PALETTE)}"),
    "lab": (_is_module, "the name of a module"),
}
assert list(_RULES) == [each.name for each in fields(Settings)]


def place_of(path: Path, text: str) -> Place:
    """The first line of the plugin's settings that holds `text`."""
    lines = path.read_text(encoding="utf-8-sig").split("\n")
    start = next((n for n, line in enumerate(lines) if re.match(r"[ -]*varinf\b", line)), 0)
    return Place(path, 1 + next((n for n in range(start, len(lines)) if text in lines[n]), start))


def load(path: Path) -> Mapping[str, Any]:
    try:
        with path.open("rb") as file:
            return yaml_load(file)
    except (MkDocsException, OSError) as error:
        raise Problem(f"{path}: {error}") from None


def read(path: Path) -> Settings | None:
    """Nothing, if this mkdocs.yml does not use the plugin."""
    plugins = load(path).get("plugins") or []
    for plugin in [plugins] if isinstance(plugins, dict) else plugins:
        if plugin == "varinf" or (isinstance(plugin, dict) and "varinf" in plugin):
            return _checked(path, plugin["varinf"] if isinstance(plugin, dict) else None)
    return None


def _checked(path: Path, given: object) -> Settings:
    if not isinstance(given, dict) or "id" not in given:
        raise place_of(path, "varinf").problem(
            "the varinf plugin needs an `id`, under which readers' work is saved. A copy of "
            "varinf 0.2.0 needs the settings that CHANGELOG.md lists."
        )
    for name, value in given.items():
        if name not in _RULES:
            known = ", ".join(_RULES)
            raise place_of(path, f"{name}:").problem(f"no setting is called `{name}`: try {known}")
        is_right, wanted = _RULES[name]
        if not is_right(value):
            raise place_of(path, f"{name}:").problem(f"`{name}` must be {wanted}, not {value!r}")
    return Settings(**given)
