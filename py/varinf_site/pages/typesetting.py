"""Typesets formulas with KaTeX during the build, so that a page needs no script to show them."""

import html
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from varinf_site import cache
from varinf_site.lessons.blocks import Page
from varinf_site.node import Node
from varinf_site.problems import Place

Item = tuple[str, Any]
"""For web/node/typeset.ts: TeX (inline, display or mathml), text with TeX in it, or a frame."""

# What pymdownx.arithmatex leaves in the page, and in the table of contents.
_FORMULA = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)
# A browser would break the line between a short formula and the stop or comma after it.
_BEFORE_PUNCTUATION = re.compile(
    r'<span class="arithmatex">[^<]{1,34}</span>[.,;:?)।。，、；：）]+'
)
_CONTENTS_ENTRY = re.compile(r'<span class="md-ellipsis">[^<]*')


class Typesetter:
    def __init__(self, node: Node, letters: str) -> None:
        """`letters` are those that the course gives a colour."""
        self._node, self._letters = node, letters
        self._version = cache.digest(Path(node.tool("typeset")[-1]), letters)

    def typeset(self, items: Sequence[Item], places: Sequence[Place]) -> list[str]:
        path = cache.folder() / "formulas" / f"{cache.digest(self._version, items)}.json"
        if not path.is_file():
            request = {"items": items, "letters": self._letters}
            cache.write(path, (self._node.run("typeset", request) if items else "[]").encode())
        results = json.loads(path.read_bytes())
        for result, place in zip(results, places, strict=True):
            if "error" in result:
                raise place.problem(result["error"])
        return [result["html"] for result in results]

    def finish(self, output: str, page: Page) -> str:
        """Replace each formula in a page's HTML."""
        output = _CONTENTS_ENTRY.sub(
            lambda entry: re.sub(
                r"\\\(.+?\\\)", r'<span class="arithmatex">\g<0></span>', entry[0]
            ),
            output,
        )
        output = _BEFORE_PUNCTUATION.sub(r'<span class="vi-unbroken">\g<0></span>', output)
        items = [
            ("display" if tag == "div" else "inline", html.unescape(tex).strip())
            for tag, tex in _FORMULA.findall(output)
        ]
        starts = (max(page.text.find(tex.partition("\n")[0]), 0) for _, tex in items)
        places = [Place(page.path, page.text.count("\n", 0, start) + 1) for start in starts]
        typeset = iter(self.typeset(items, places))
        return _FORMULA.sub(lambda _: next(typeset), output)
