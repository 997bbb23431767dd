"""Writes the site. It is built beside its destination, and takes that place only when whole."""

import io
import json
import logging
import os
import tempfile
import zipfile
from contextlib import ExitStack
from pathlib import Path

from varinf_site import cache
from varinf_site.building import assets
from varinf_site.building.ingredients import Ingredients
from varinf_site.problems import Problem
from varinf_site.progress import step

os.environ["NO_MKDOCS_2_WARNING"] = "1"

from mkdocs.commands.build import build as run_mkdocs
from mkdocs.config import load_config
from mkdocs.exceptions import MkDocsException

_MARKER = "offline.json"


def check_destination(out: Path) -> None:
    """A build replaces its folder, so refuse one that holds anything but an earlier build."""
    if out.exists() and (
        not out.is_dir() or (any(out.iterdir()) and not (out / _MARKER).is_file())
    ):
        raise Problem(f"{out} is neither empty nor a site that varinf built. Choose another --out.")


def build(ingredients: Ingredients, out: Path, *, reload: bool = False) -> None:
    check_destination(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".site-") as drafts:
        with step("Writing the pages"):
            _write_pages(ingredients, Path(drafts, "new"), reload)
        _swap(Path(drafts, "new"), out, Path(drafts, "old"))


def _swap(new: Path, out: Path, old: Path) -> None:
    """Exchange what a build owns. A host's own files, such as .git or a CNAME, are never moved."""
    marker = out / _MARKER
    listed = json.loads(marker.read_bytes()) if marker.is_file() else []
    fresh = {path.name for path in new.iterdir()}
    owned = fresh | {file["path"].partition("/")[0] for file in listed}
    out.mkdir(exist_ok=True)
    old.mkdir()
    moves = [(out / name, old / name) for name in owned if (out / name).exists()]
    with ExitStack() as undo:
        for source, target in [*moves, *((new / name, out / name) for name in fresh)]:
            source.rename(target)
            undo.callback(target.rename, source)
        undo.pop_all()


def write_zip(site: Path, archive: Path, top: str) -> None:
    """All under the folder `top`. A host's hidden files, such as .git, are left out."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as opened:
        for path in cache.files_in(site):
            name = path.relative_to(site)
            if not name.parts[0].startswith("."):
                opened.write(path, top / name)
    cache.write(archive, packed.getvalue())


def rebuild_pages(ingredients: Ingredients, site: Path, changed: set[Path]) -> None:
    """Write only these pages again, for an author who is waiting to see an edit."""
    index = site / "search" / "search_index.json"
    before = json.loads(index.read_bytes())["docs"]
    try:
        with step(f"Writing {', '.join(sorted(path.name for path in changed))}"):
            _write_pages(ingredients, site, True, changed)
    finally:
        # The search plugin has indexed only the pages that it saw.
        after = json.loads(index.read_bytes())
        fresh = {entry["location"].partition("#")[0] for entry in after["docs"]}
        after["docs"] += [e for e in before if e["location"].partition("#")[0] not in fresh]
        cache.write(index, json.dumps(after, ensure_ascii=False).encode())
        assets.write_offline_list(site)


class _Complaints(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.heard: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.heard.append(record.getMessage())


def _write_pages(
    ingredients: Ingredients, site: Path, reload: bool, only: set[Path] | None = None
) -> None:
    complaints = _Complaints()
    logger = logging.getLogger("mkdocs")
    logger.addHandler(complaints)
    try:
        settings = str(ingredients.project.root / "mkdocs.yml")
        config = load_config(settings, site_dir=str(site), strict=only is None)
        vars(config.plugins["varinf"]).update(given=ingredients, only=only, reload=reload)
        run_mkdocs(config, dirty=only is not None)
    except MkDocsException as failure:
        raise Problem("\n".join(complaints.heard) or str(failure)) from None
    finally:
        logger.removeHandler(complaints)
    # MkDocs warns of every partial build that it is partial, and cannot see other pages' anchors.
    if real := [
        text for text in complaints.heard if "'dirty' build" not in text and "anchor" not in text
    ]:
        raise Problem("\n".join(real))
