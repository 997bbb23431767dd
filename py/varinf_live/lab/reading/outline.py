"""A proposal for which line names the columns, and which are data. The reader may overrule it.

It goes by the columns that hold numbers in the body of the table: data have some there, and headers
and notes have words or nothing.
"""

import re
from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass

from varinf.message import Message
from varinf_live.lab.limits import MAX_COLUMNS, Refusal, option
from varinf_live.lab.reading.cells import is_number, number, tidy
from varinf_live.lab.reading.records import Record

SAMPLE = 100


@dataclass(frozen=True)
class Outline:
    """The `header` on its `line`, and the positions of the `numeric` columns."""

    line: int
    header: list[str]
    numeric: Sequence[int]
    is_missing: Callable[[str], bool]
    seen: Container[tuple[int, str]] = ()
    """The words in the body, each with its column."""

    def has_number(self, cells: list[str]) -> bool:
        return any(j < len(cells) and is_number(tidy(cells[j])) for j in self.numeric)

    def has_words(self, cells: list[str]) -> bool:
        """Where numbers belong."""
        texts = (tidy(cells[j]) for j in self.numeric if j < len(cells))
        return any(not (is_number(text) or self.is_missing(text)) for text in texts)

    def kind(self, cells: list[str], least: int) -> str:
        """It is "data" or "note". An "edge" is data only between data, and a "header" after any."""
        first = cells[0].strip()
        if first == self.header[0] and [*map(tidy, cells)] == self.header[: len(cells)]:
            return "note"
        if self.has_number(cells):
            return "note" if first.startswith("#") and len(cells) < least else "data"
        is_alone, has_words = sum(bool(cell.strip()) for cell in cells) == 1, self.has_words(cells)
        if len(cells) < least:
            return "note" if is_alone or self.numeric else "data"
        if is_alone and has_words:
            return "note"
        if is_alone or (has_words and 2 * sum(map(bool, cells)) <= len(self.header)):
            return "edge"
        # A row with "<5" for a number is data, and so is one that shares a category with the rest.
        is_familiar = any((j, tidy(cell)) in self.seen for j, cell in enumerate(cells))
        is_dressed = any(re.match(r"\W{0,2}\d", cells[j]) for j in self.numeric if j < len(cells))
        return "header" if has_words and not (is_familiar or is_dressed) else "data"


def outline(sample: Sequence[Record], is_missing: Callable[[str], bool], line: int = 0) -> Outline:
    """From the first rows that are not blank. The header is on `line`, if that is given."""
    if max((len(cells) for _, cells in sample), default=0) > MAX_COLUMNS:
        message = Message(
            "The table is over the limit of {limit:,} columns. Save only those that you need.",
            limit=MAX_COLUMNS,
        )
        raise Refusal(message)
    rows = [(at, [tidy(cell) for cell in cells]) for at, cells in sample if at >= line]
    if line and (not rows or rows[0][0] != line):
        message = Message("No row starts on line {line}. Choose another header row.", line=line)
        raise Refusal(message, "header")
    if not (wide := [cells for _, cells in rows if len(cells) > 1]):
        message = Message(
            "Only one column was found. Choose another separator{how} or sheet.",
            how=option("separator"),
        )
        raise Refusal(message)
    body = wide[len(wide) // 3 :]
    filled = Counter(j for cells in body for j, cell in enumerate(cells) if cell)
    present = Counter(j for cells in body for j, cell in enumerate(cells) if not is_missing(cell))
    numbers = Counter(j for cells in body for j, cell in enumerate(cells) if is_number(cell))
    used = [j for j, count in filled.items() if 2 * count > len(body)] or list(filled)
    shape = Outline(0, [], [j for j in sorted(numbers) if 2 * numbers[j] > present[j]], is_missing)

    def names(cells: list[str]) -> list[str]:
        # R writes no name, and no separator, over its column of row labels.
        is_one_short = len(cells) == max(used, default=0) and all(cells) and len(cells) > 1
        return ["", *cells] if is_one_short and filled[len(cells)] > 0.9 * len(body) else cells

    def named(cells: list[str]) -> int:
        """Row labels often have no name, so the first column counts as named in any case."""
        cells = names(cells)
        return sum(j == 0 or (j < len(cells) and cells[j] != "") for j in used) * (len(cells) > 1)

    def starts_data(cells: list[str]) -> bool:
        return shape.has_number(cells) and 2 * len([*filter(None, cells)]) > len(used)

    first_data = next((i for i, (_, cells) in enumerate(rows) if starts_data(cells)), len(rows))
    # Names may be numbers, such as years, so the first row of numbers can be the header too.
    scores = [named(cells) for _, cells in rows[:first_data]]
    chosen = 0 if line else first_data
    if not line and 3 * max(scores, default=0) > 2 * len(used):
        # A note can be as wide as a narrow table, but it stands apart. Further headers do not.
        ranks = [
            (score, names(cells) is cells) for score, (_, cells) in zip(scores, rows, strict=False)
        ]
        best = [i for i, rank in enumerate(ranks) if rank == max(ranks)]
        apart = [i for i in best[1:] if first_data < len(rows) and _follows_gap(sample, i)]
        chosen = max(apart, default=best[0])
    at, cells = rows[min(chosen, len(rows) - 1)]
    if (
        not line
        and shape.has_number(cells)
        and not shape.has_words(cells)
        and _fits_in(cells, body)
    ):
        message = Message(
            "Line {line} holds numbers where the names of the columns should be. Add a line that "
            "names each column, or if these are names, choose it as the header row{how}.",
            line=at,
            how=option("header"),
        )
        raise Refusal(message, "header")
    seen = {(j, cell) for row in body for j, cell in enumerate(row) if not is_missing(cell)}
    return Outline(at, names(cells), shape.numeric, is_missing, seen - {*enumerate(cells)})


def _fits_in(cells: list[str], body: list[list[str]]) -> bool:
    """Whether its numbers could be data: a fraction, or each one near its column's others."""
    near = []
    for j, cell in enumerate(cells):
        if is_number(cell) and not cell.isdigit():
            return True
        others = [x for row in body if j < len(row) and (x := number(row[j], "point")) is not None]
        if cell.isdigit() and is_number(cell) and others:
            near.append(
                2 * min(others) - max(others) <= float(cell) <= 2 * max(others) - min(others)
            )
    return bool(near) and all(near)


def _follows_gap(sample: Sequence[Record], index: int) -> bool:
    line, cells = sample[index - 1]
    return sample[index][0] > line + 1 + sum(cell.count("\n") for cell in cells)
