"""A table of results that reads well in a terminal and in a notebook."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape


def number(value: float, sd: float | None = None) -> str:
    """A number of any size, to three significant digits.

    Given its `sd`, it is written to the third digit of that instead, so that 10000.25 ± 0.01
    keeps the digits that matter and 0.00002 ± 5 drops those that do not.
    """
    if not math.isfinite(value):
        return str(float(value))
    scale = sd if sd is not None and 0 < sd < math.inf else abs(value)
    if scale == 0:
        return "0"
    last = _exponent(scale) - 2  # the last digit shown stands for 10**last
    first = _exponent(max(abs(value), scale))
    if first >= -4 and last <= 4 and first - last <= 14:
        return f"{value:z.{max(0, -last)}f}"
    return f"{value:z.{min(first - last, 14)}e}"


def _exponent(value: float) -> int:
    # Read off after rounding, so that 0.9999 counts as 1.00.
    return int(f"{value:.2e}".partition("e")[2])


@dataclass(frozen=True, repr=False)
class Table:
    """Named columns of equal length, the first of which labels the rows.

    Attributes:
        columns: Each heading with its cells. Text and integers are written as they are, and other
            numbers by `number`.
        title: A line above the table.
        notes: Paragraphs below it.
    """

    columns: Mapping[str, Iterable]
    title: str = ""
    notes: Sequence[str] = ()

    def rows(self) -> list[tuple[str, ...]]:
        """Every cell as text, row by row, with the headings first."""
        columns = [[heading, *map(_cell, cells)] for heading, cells in self.columns.items()]
        return list(zip(*columns, strict=True))

    def text(self) -> str:
        """Aligned plain text, with the notes wrapped to 68 characters."""
        from textwrap import fill

        rows = self.rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
            for label, *cells in rows
        ]
        notes = [fill(note, 68, break_on_hyphens=False) for note in self.notes if note]
        return "\n".join(filter(None, [self.title, *lines, *notes]))

    def html(self) -> str:
        """An HTML table followed by the notes, with all text escaped."""
        headings, *rows = [[escape(cell) for cell in row] for row in self.rows()]
        caption = f"<caption>{escape(self.title)}</caption>" if self.title else ""
        head = "".join(f'<th scope="col">{heading}</th>' for heading in headings)
        body = "".join(
            f'<tr><th scope="row">{label}</th>{"".join(f"<td>{c}</td>" for c in cells)}</tr>'
            for label, *cells in rows
        )
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes if note)
        return f"<table>{caption}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{notes}"

    __repr__ = text
    _repr_html_ = html


def _cell(value: str | float) -> str:
    return str(value) if isinstance(value, str) or hasattr(value, "__index__") else number(value)
