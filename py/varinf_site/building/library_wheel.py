"""The wheel that the site offers, so that a downloaded notebook or script runs on its own."""

import tomllib
from email.message import EmailMessage
from email.policy import default
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipInfo

from wheel.wheelfile import WheelFile

from varinf_site.project import LIBRARIES, Project

_WHEEL = "Wheel-Version: 1.0\nGenerator: varinf\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_FIELDS = {
    "Name": "name",
    "Version": "version",
    "Summary": "description",
    "License-Expression": "license",
    "Requires-Python": "requires-python",
}


def _about(project: Project) -> dict[str, Any]:
    """A course that has a pyproject.toml describes its package there."""
    path = project.root / "pyproject.toml"
    given = tomllib.loads(path.read_text("utf-8")).get("project", {}) if path.is_file() else {}
    return {"name": project.settings.id, "version": "1", "requires-python": ">=3.11"} | given


def _stem(project: Project) -> str:
    about = _about(project)
    return f"{about['name'].replace('-', '_')}-{about['version']}"


def path_in_site(project: Project) -> str:
    return f"downloads/{_stem(project)}-py3-none-any.whl"


def contents(project: Project) -> bytes:
    """The Python that the pages have, without the builder. The same sources give the same bytes."""
    about, fields = _about(project), EmailMessage(default.clone(max_line_length=0))
    fields["Metadata-Version"] = "2.4"
    for name, key in _FIELDS.items():
        if isinstance(about.get(key), str):
            fields[name] = about[key]
    for line in *about.get("dependencies", []), *LIBRARIES, *project.package_names:
        fields["Requires-Dist"] = line
    info = f"{_stem(project)}.dist-info"
    files = {name: path.read_bytes() for name, path in project.python_files.items()}
    licences = [p for pattern in about.get("license-files", []) for p in project.root.glob(pattern)]
    for name, path in (
        {"LICENSE": project.engine / "LICENSE"} | {p.name: p for p in licences}
    ).items():
        fields["License-File"] = name
        files[f"{info}/licenses/{name}"] = path.read_bytes()
    files |= {f"{info}/METADATA": fields.as_bytes(), f"{info}/WHEEL": _WHEEL.encode()}
    with TemporaryDirectory() as folder:
        path = Path(folder, Path(path_in_site(project)).name)
        with _Repeatable(path, "w") as wheel:
            for name, data in files.items():
                wheel.writestr(name, data)
        return path.read_bytes()


class _Repeatable(WheelFile):
    """Every entry, the record included, has one fixed date."""

    def writestr(self, name: str, data: bytes | str, *_: object) -> None:
        entry = ZipInfo(name)
        entry.external_attr = 0o100644 << 16
        super().writestr(entry, data, ZIP_DEFLATED)
