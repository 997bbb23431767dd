"""A lesson as a Jupyter notebook that runs from top to bottom."""

import re
import textwrap
from collections.abc import Iterator, Mapping

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from varinf_site.lessons.blocks import Block, Cell, Elsewhere, Exercise, Page, StepperBlock
from varinf_site.pages import markup
from varinf_site.pages.templating import templates, translator

_FOLDED = re.compile(r'^(?:\?\?\?\+?|!!!) \w+(?: "(.*)")?\n((?:\n|    .*\n?)*)', re.MULTILINE)
_PAGE_LINK = re.compile(r"\[([^\]]+)\]\([\w./-]+\.md(#[\w-]*)?\)")


def notebook(page: Page, catalogue: Mapping[str, str]) -> bytes:
    words = templates.get_template("notebook.md").make_module({"_": translator(dict(catalogue))})
    cells = [new_markdown_cell(words.opening())]  # type: ignore[attr-defined]
    for piece in markup.pieces(page):
        for kind, text in _cells(piece, words):
            if text.strip():
                new = new_code_cell if kind == "code" else new_markdown_cell
                cells.append(new(text.strip("\n") if kind == "code" else _portable(text)))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernel})).encode()


def _cells(piece: str | Block, words: object) -> Iterator[tuple[str, str]]:
    match piece:
        case str():
            yield "prose", piece
        case Cell():
            yield "code", piece.code
            yield "prose", "\n\n".join(f"*{f.caption}*" for f in piece.figures if f.caption)
        case Exercise():
            yield "code", piece.code
            yield "code", words.check(piece.check)  # type: ignore[attr-defined]
            yield "prose", words.help(piece)  # type: ignore[attr-defined]
        case StepperBlock():
            yield "prose", words.stepper()  # type: ignore[attr-defined]
        case Elsewhere():
            yield "prose", f"```{piece.language}\n{piece.written}\n```"


def _portable(markdown: str) -> str:
    """Unfold notes and drop links to other pages, neither of which a notebook has."""

    def unfolded(note: re.Match[str]) -> str:
        return (f"**{note[1]}**\n" if note[1] else "") + textwrap.dedent(note[2])

    return _PAGE_LINK.sub(r"\1", _FOLDED.sub(unfolded, markdown)).strip("\n")
