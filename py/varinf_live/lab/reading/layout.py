"""Where the table is in a text: what separates its cells, and which line names its columns."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from varinf.message import Message
from varinf_live.lab.limits import MAX_COLUMNS, Refusal
from varinf_live.lab.reading.cells import MISSING_NUMBER, is_number, key, tidy

Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

DELIMITERS = "\t;|,"
SAMPLE = 100

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_RULE = re.compile(r"\s*(?:[-=_*]{3}[-=_*+:\s]*)?")


def records(text: str, delimiter: str) -> Iterator[Record]:
    """Every row but those that are blank or only a drawn rule."""
    lines = (match[0] for match in _LINE.finditer(text))
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if reader.line_num > line:
                _require_closed(line, cells, delimiter)
            if not all(map(_RULE.fullmatch, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise _open_quote(line) from error


def find_delimiter(text: str) -> str:
    """Of the delimiters that give rows of even length, the one that leaves the most numbers.

    `csv.Sniffer` will not do: a title or decimal commas lead it to the wrong character.
    """
    if stated := re.match(r'"?sep=([^\r\n"])"?\s', text):
        return stated[1]
    lines = [line[0] for line in islice(_LINE.finditer(text), 3 * SAMPLE)]
    even, numeric = {}, {}
    for delimiter in DELIMITERS:
        try:
            rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            continue
        for width, count in Counter(len(row) for row in rows if len(row) > 1).most_common(1):
            cells = [cell for row in rows if len(row) == width for cell in row][-2000:]
            even[delimiter] = count
            numeric[delimiter] = sum(is_number(tidy(cell)) for cell in cells) / len(cells)
    plausible = [delimiter for delimiter in even if even[delimiter] >= 0.7 * max(even.values())]
    return max(plausible, key=lambda each: (numeric[each], even[each]), default=",")


def find_header(text: str, delimiter: str) -> Record:
    """The first row that has a name over every column in use. Titles and notes are narrower."""
    sample = list(islice(records(text, delimiter), SAMPLE))
    if not sample:
        raise Refusal(Message("The file is empty. Choose a CSV or TSV file that holds a table."))
    if max(len(cells) for _, cells in sample) > MAX_COLUMNS:
        message = Message(
            "The table is over the limit of {limit:,} columns. Save only those that you need.",
            limit=MAX_COLUMNS,
        )
        raise Refusal(message)
    rows = [(line, [tidy(cell) for cell in cells]) for line, cells in sample if len(cells) > 1]
    if not rows:
        raise Refusal(
            Message(
                "Only one column was found. Save the table with commas, semicolons or tabs "
                "between its columns."
            )
        )
    body = [cells for _, cells in rows[len(rows) // 2 :]]
    filled = Counter(j for cells in body for j, cell in enumerate(cells) if cell)
    numbers = Counter(j for cells in body for j, cell in enumerate(cells) if is_number(cell))
    used = {j for j, count in filled.items() if 2 * count > len(body)}
    numeric = {j for j in used if 2 * numbers[j] > filled[j]}

    def named(cells: list[str]) -> int:
        # Row labels often have no name, so the first column counts as named in any case.
        return sum(j == 0 or (j < len(cells) and cells[j] != "") for j in used)

    def is_data(cells: list[str]) -> bool:
        values = [cells[j] if j < len(cells) else "" for j in numeric]
        blank_or_number = all(is_number(v) or key(v) in MISSING_NUMBER for v in values)
        return blank_or_number and any(map(is_number, values)) and 2 * named(cells) > len(used)

    first_data = next((i for i, (_, cells) in enumerate(rows) if is_data(cells)), len(rows))
    above = [row for row in rows[:first_data] if sum(map(bool, row[1])) > min(1, len(used) - 2)]
    if not above:
        raise Refusal(
            Message(
                "Line {line} holds numbers where the names of the columns should be. Add a first "
                "line that names each column in words.",
                line=rows[min(first_data, len(rows) - 1)][0],
            )
        )
    widest = max(named(cells) for _, cells in above)
    header, *later = [row for row in above if named(row[1]) == widest]
    # In a narrow table, notes such as "Source, a survey" are as wide as the header.
    if numeric and later and first_data < len(rows):
        starts = {line for line, _ in sample}
        header = next((row for row in reversed(later) if row[0] - 1 not in starts), header)
    return header


def _require_closed(line: int, cells: list[str], delimiter: str) -> None:
    """A cell may span lines, but one that has swallowed a whole row began with a stray quote."""
    inner_lines = (part for cell in cells for part in cell.splitlines()[1:])
    if any(part.count(delimiter) >= max(len(cells) - 1, 1) for part in inner_lines):
        raise _open_quote(line)


def _open_quote(line: int) -> Refusal:
    return Refusal(
        Message(
            "Line {line} opens a quotation mark that is not closed. Close or remove it.", line=line
        )
    )
