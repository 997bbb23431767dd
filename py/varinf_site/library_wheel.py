"""The wheel that the site offers, so that a downloaded notebook or script runs on its own."""

from email.message import EmailMessage
from email.policy import default
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipInfo

from wheel.wheelfile import WheelFile

from varinf_site import cache
from varinf_site.project import Project
from varinf_site.runtime.tree import OWN_PACKAGES

# What lessons and the lab import, beyond the library's own needs.
_ALSO_NEEDED = ("matplotlib", "scikit-learn", "charset-normalizer")
_WHEEL = "Wheel-Version: 1.0\nGenerator: varinf\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def path_in_site() -> str:
    return f"downloads/varinf-{metadata.version('varinf')}-py3-none-any.whl"


def contents(project: Project) -> bytes:
    """`varinf` and `varinf_live` alone. The same sources give the same bytes."""
    ours, fields = metadata.metadata("varinf"), EmailMessage(default.clone(max_line_length=0))
    fields["Metadata-Version"] = "2.4"
    for name in "Name", "Version", "Summary", "License-Expression", "Requires-Python":
        fields[name] = ours[name]
    needed = [line for line in ours.get_all("Requires-Dist", []) if "extra ==" not in line]
    for line in *needed, *_ALSO_NEEDED:
        fields["Requires-Dist"] = line
    info = f"varinf-{ours['Version']}.dist-info"
    files = {
        path.relative_to(project.code).as_posix(): path.read_bytes()
        for package in OWN_PACKAGES
        for path in cache.files_in(project.code / package)
    }
    for name in "LICENSE", "licences/GPL-3.0.txt":
        fields["License-File"] = name
        files[f"{info}/licenses/{name}"] = (project.root / name).read_bytes()
    files |= {f"{info}/METADATA": fields.as_bytes(), f"{info}/WHEEL": _WHEEL.encode()}
    with TemporaryDirectory() as folder:
        path = Path(folder, Path(path_in_site()).name)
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
