"""`varinf new`: a small course that works, to grow another from."""

import json
import re
import secrets
from pathlib import Path

from varinf_site import cache
from varinf_site.problems import Problem

_STARTER = Path(__file__).parent.parent / "starter"


def write_course(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(p.name[0] != "." for p in folder.iterdir())):
        raise Problem(f"{folder} is not an empty folder, so nothing was written.")
    name = folder.resolve().name
    # Two people who both call their folder "course" may share a host.
    slug = "-".join([*re.findall("[a-z0-9]+", name.lower()), secrets.token_hex(2)])
    for path in cache.files_in(_STARTER):
        text = path.read_text(encoding="utf-8")
        text = text.replace("COURSE_ID", f'"{slug}"').replace(
            "COURSE_NAME", json.dumps(name, ensure_ascii=False)
        )
        # In the package these have other names, so that git and the tools pass over them.
        target = folder / path.relative_to(_STARTER).as_posix().removesuffix(".in")
        target = target.with_name(".gitignore") if target.name == "gitignore" else target
        try:
            if not target.exists():
                cache.write(target, text.encode())
        except OSError as error:
            raise Problem(f"{target}: {error.strerror}.") from None
