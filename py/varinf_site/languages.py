"""The site's languages, and the gettext catalogues of its messages in locales/."""

import ast
import io
import re
import string
from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from varinf_site import cache
from varinf_site.problems import Place
from varinf_site.project import Project

NAMES = {"en": "English", "bn": "বাংলা", "zh": "简体中文"}
TRANSLATED = [language for language in NAMES if language != "en"]

_HEADER = """# The messages of varinf. The translations are model-written.
msgid ""
msgstr ""
"Language: {language}\\n"
"MIME-Version: 1.0\\n"
"Content-Type: text/plain; charset=utf-8\\n"
"Content-Transfer-Encoding: 8bit\\n"

"""

Catalogues = dict[str, dict[str, str]]
"""For each language, the translation of each English template."""


def catalogue_path(project: Project, language: str) -> Path:
    return project.locales / f"{language}.po"


def _read(path: Path, language: str) -> Catalog:
    return read_po(io.BytesIO(path.read_bytes() if path.is_file() else b""), locale=language)


def read_catalogues(project: Project) -> Catalogues:
    catalogues: Catalogues = {language: {} for language in NAMES}
    for language in TRANSLATED:
        path = catalogue_path(project, language)
        for message in _read(path, language):
            if message.id and message.string and not message.fuzzy:
                english, translation = str(message.id), str(message.string)
                if _fields(english) != _fields(translation):
                    place = Place(path, message.lineno or 1)
                    raise place.problem(
                        "the translation must have the same {fields} as the English"
                    )
                catalogues[language][english] = translation
    return catalogues


def _fields(template: str) -> set[tuple[str, str | None]] | None:
    try:
        return {(name, spec) for _, name, spec, _ in string.Formatter().parse(template) if name}
    except ValueError:
        return None


def messages(project: Project) -> Iterator[tuple[str, str]]:
    """Each message in the source, with the file that it is in."""
    for path in cache.files_in(project.code, "varinf/*.py", "varinf_live/**/*.py"):
        for text in _python_messages(path):
            yield text, path.relative_to(project.code).as_posix()
    templates = Path(__file__).parent / "pages"
    sources = [
        ("javascript", "t", project.web, ["*.ts"]),
        ("jinja2.ext:babel_extract", "_", templates, ["*.html", "*.md"]),
    ]
    for method, keyword, folder, patterns in sources:
        for path in cache.files_in(folder, *patterns):
            options = {"template_string": "false", "silent": "false"}
            for _, found, *_ in extract_from_file(method, path, {keyword: None}, options=options):
                yield str(found), path.relative_to(folder).as_posix()
    settings = (project.root / "mkdocs.yml").read_text(encoding="utf-8")
    for section in re.findall(r"^  - ([^:\n]+):$", settings.partition("\nnav:")[2], re.MULTILINE):
        yield section, "mkdocs.yml"


def _python_messages(path: Path) -> list[str]:
    """Babel's own extractor takes an f-string among a message's values for a mistake."""
    found = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        match node:
            case ast.Call(func=ast.Name("Message"), args=[ast.Constant(str(text))]):
                found.append((node.lineno, node.col_offset, text))
    return [text for *_, text in sorted(found)]


def update_catalogues(project: Project) -> dict[str, list[str]]:
    """Bring each catalogue's list of messages up to date. Returns those still to translate."""
    template = Catalog()
    for text, file in messages(project):
        template.add(text, locations=[(file, 0)]).flags.clear()
    untranslated = {}
    for language in TRANSLATED:
        path = catalogue_path(project, language)
        catalogue = _read(path, language)
        catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
        written = io.BytesIO()
        options = {"omit_header": True, "ignore_obsolete": True, "include_lineno": False}
        write_po(written, catalogue, width=0, **options)
        cache.write(path, _HEADER.format(language=language).encode() + written.getvalue())
        untranslated[language] = [str(m.id) for m in catalogue if m.id and not m.string]
    return untranslated
