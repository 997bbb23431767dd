"""From a file to named columns of text, with an account of every line that was left out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

from varinf.message import Message
from varinf_live.lab.limits import MAX_ROWS, Refusal, listing, option, require_size
from varinf_live.lab.reading import records
from varinf_live.lab.reading.cells import Marks, key, tidy
from varinf_live.lab.reading.decoding import checked_encoding
from varinf_live.lab.reading.outline import SAMPLE, Outline, outline
from varinf_live.lab.reading.records import Record
from varinf_live.lab.reading.summaries import MOST_AT_AN_END, subtotal_rows, summary_rows

_BLANK = re.compile(r"\s*(?:[-=_*]{3}[-=_*+:\s]*)?")  # Or a drawn rule.
_NUMERAL = re.compile(r"[-−+]?\d[\d.,]*(?:[eE][-+]?\d+)?")


@dataclass(frozen=True)
class Options:
    """The reader's word on how to read a file. What is left empty is proposed from the file.

    Attributes:
        header: The line that names the columns. Lines count from 1.
        missing: Further marks for a missing value.
        not_missing: Usual marks that are values here.
        leave_out: Lines to leave out.
        keep: Lines to bring back.
    """

    encoding: str = ""
    sheet: str = ""
    separator: str = ""
    header: int = 0
    missing: Sequence[str] = ()
    not_missing: Sequence[str] = ()
    leave_out: Sequence[int] = ()
    keep: Sequence[int] = ()


class LeftOut(NamedTuple):
    """`why` is "above" the header, a "note", a "summary", or "asked" for by the reader."""

    line: int
    why: str
    cells: list[str]


@dataclass(eq=False)
class Sheet:
    """A table as text. Rows are numbered from 1, below the header, without those left out."""

    options: Options
    """As they were settled. A workbook has a sheet, and no encoding or separator."""
    sheets: list[str]
    names: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """The line of the file on which each row starts."""
    left_out: list[LeftOut] = field(default_factory=list)
    packed: list[str] = field(default_factory=list)
    """Each column as one string, since millions of small ones would not fit in a phone."""

    @cached_property
    def marks(self) -> Marks:
        return Marks(self.options.missing, self.options.not_missing)

    @property
    def code_page(self) -> bool:
        """Whether the encoding is of the kind that can be wrong and still give text."""
        return not (self.options.encoding or "utf").lower().startswith(("ascii", "utf"))

    def cells(self, name: str, most: int = MAX_ROWS) -> list[str]:
        """A column's first cells, as they were written."""
        count = min(most, len(self.lines))
        return self.packed[self.names.index(name)].split("\0", count)[:count]

    def ends(self, count: int) -> dict[int, list[str]]:
        """The first and the last `count` rows, by their index."""
        count, total = min(count, len(self.lines)), len(self.lines)
        first = zip(*(column.split("\0", count)[:count] for column in self.packed), strict=True)
        last = zip(*(column.rsplit("\0", count)[-count:] for column in self.packed), strict=True)
        return {
            at: list(row) for at, row in chain(enumerate(first), enumerate(last, total - count))
        }

    def find(self, wanted: str) -> str:
        """The name of the column that the reader means, whatever its letter case or spacing."""
        wanted = tidy(wanted)
        alike = [name for name in self.names if key(name) == key(wanted)]
        if wanted in self.names or len(alike) == 1:
            return wanted if wanted in self.names else alike[0]
        if twins := alike or [name for name in self.names if name.startswith(f"{wanted} (#")]:
            message = Message(
                "More than one column is called “{name}”. Rename them, or choose one of: {names}.",
                name=wanted,
                names=listing(twins),
            )
        else:
            message = Message(
                "There is no column “{name}”. The columns are: {names}. If they look wrong, choose "
                "the encoding, the separator or the header row{how}.",
                name=wanted,
                names=listing(self.names, 60),
                how=option("encoding, --separator, --header"),
            )
        raise Refusal(message)

    def place(self, index: int) -> Message:
        """Where the row with this index is, for a message."""
        return Message("row {row} (line {line} of the file)", row=index + 1, line=self.lines[index])


def read(data: bytes, encoding: str = "", **more: Any) -> Sheet:
    """Read a CSV, TSV or .xlsx file as people save them. The keywords are the fields of `Options`.

    Raises:
        Refusal: If it is no table, is too large, or has a row that does not fit the header.
    """
    require_size(len(data))
    given, settled = Options(encoding, **more), dict[str, Any]()
    sheets, rows = _opened(data, given, settled)
    rows = (row for row in rows if not all(map(_BLANK.fullmatch, row[1])))
    skipped = set(given.leave_out)
    sample = list(islice(rows, SAMPLE + given.header))
    marks = Marks(given.missing, given.not_missing)
    shape = outline(
        [row for row in sample if row[0] not in skipped], marks.among_numbers, given.header
    )
    sheet = Sheet(replace(given, header=shape.line, **settled), sheets)
    if sheets:  # A workbook's rows have no end, so none is too long or too short.
        width = max(len(cells) for _, cells in sample)
        shape.header.extend([""] * (width - len(shape.header)))
    _fill(sheet, _data(sheet, chain(sample, rows), shape), shape.header)
    _take_out_summaries(sheet, shape)
    if asked := [index for index, line in enumerate(sheet.lines) if line in skipped]:
        _take_out(sheet, asked, "asked")
        _take_out_summaries(sheet, shape)
    kept = [j for j, name in enumerate(shape.header) if name or sheet.packed[j].strip("\0 ")]
    names = _distinct(shape.header)
    sheet.names, sheet.packed = [names[j] for j in kept], [sheet.packed[j] for j in kept]
    for index, row in enumerate(sheet.left_out):
        cells = [*row.cells, *[""] * len(names)]
        sheet.left_out[index] = row._replace(cells=[cells[j] for j in kept])
    sheet.left_out.sort()
    return sheet


def sheet_names(data: bytes) -> list[str]:
    """Those of a workbook, or none for a text."""
    return list(records.Workbook(data).sheets) if records.is_workbook(data) else []


def _opened(data: bytes, given: Options, settled: dict) -> tuple[list[str], Iterator[Record]]:
    if records.is_workbook(data):
        book = records.Workbook(data)
        settled.update(sheet=given.sheet or book.first_table(), encoding="", separator="")
        if settled["sheet"] not in book.sheets:
            message = Message(
                "There is no sheet “{name}”. The sheets are: {names}.",
                name=given.sheet,
                names=listing(book.sheets),
            )
            raise Refusal(message, "sheet")
        return list(book.sheets), book.records(settled["sheet"])
    encoding = checked_encoding(data, given.encoding)
    separator = given.separator or records.sniffed_separator(records.lines_of(data, encoding))
    if len(separator) != 1 or separator in '"\r\n':
        raise Refusal(Message("The separator must be one character, and no quotation mark."))
    settled.update(sheet="", encoding=encoding, separator=separator)
    return [], records.text_records(records.lines_of(data, encoding), separator)


def _distinct(header: list[str]) -> list[str]:
    """A different name for each column. A blank or repeated one gets its position."""
    counts = Counter(header)
    names = [
        name if name and counts[name] == 1 else f"{name} (#{j})".strip()
        for j, name in enumerate(header, 1)
    ]
    return names if len(set(names)) == len(names) else _distinct(names)


def _data(sheet: Sheet, rows: Iterator[Record], shape: Outline) -> Iterator[Record]:
    """The rows of data, each as wide as the header. The others are noted in the sheet."""
    width, skipped, kept = len(shape.header), set(sheet.options.leave_out), set(sheet.options.keep)
    least = 0 if sheet.sheets else max((j for j, n in enumerate(shape.header, 1) if n), default=0)
    edge: list[Record] = []
    has_begun = False
    for count, (line, cells) in enumerate(rows):
        if count > MAX_ROWS + 1000:
            raise _too_many_rows()
        if line == shape.line:
            continue
        kind = (
            "above" if line < shape.line else "data" if line in kept else shape.kind(cells, least)
        )
        # A sound row that the reader leaves out stays for now, since a total still counts it.
        if line in skipped and not (kind == "data" and least <= len(cells) <= width):
            kind = "asked"
        if kind == "header":
            kind = "data" if has_begun else "note"
        if kind == "data" or (kind == "edge" and has_begun):
            edge.append((line, cells))
        else:
            sheet.left_out.append(LeftOut(line, "note" if kind == "edge" else kind, cells))
        if kind == "data":
            for at, row in edge:
                if not sheet.sheets and at not in kept:
                    _require_width(at, row, shape, least)
                yield at, row if len(row) == width else (row + [""] * width)[:width]
            edge, has_begun = [], True
    sheet.left_out += [LeftOut(line, "note", cells) for line, cells in edge]


def _require_width(line: int, cells: list[str], shape: Outline, least: int) -> None:
    if least <= len(cells) and not any(map(str.strip, cells[len(shape.header) :])):
        return
    values = {"line": line, "found": len(cells), "header": shape.line, "wanted": least}
    if len(cells) < least:
        message = Message(
            "Line {line} has only {found} of the {wanted} cells that the header on line {header} "
            "has. Add the missing cells, or leave that line out{how}.",
            **values,
            how=option("leave-out"),
        )
    else:
        message = Message(
            "Line {line} has {found} cells, but the header on line {header} has only {wanted}. Put "
            "quotes round any cell that holds the separator, choose another separator or header "
            "row, or leave that line out{how}.",
            **values,
            how=option("separator, --header, --leave-out"),
        )
    raise Refusal(message)


def _too_many_rows() -> Refusal:
    message = Message(
        "The table is over the limit of {limit:,} rows. Save a random sample of them.",
        limit=MAX_ROWS,
    )
    return Refusal(message)


def _fill(sheet: Sheet, rows: Iterator[Record], header: list[str]) -> None:
    parts: list[list[str]] = [[] for _ in header]
    while block := list(islice(rows, 1 + 100_000 // len(header))):
        sheet.lines += [line for line, _ in block]
        for part, column in zip(
            parts, zip(*(cells for _, cells in block), strict=True), strict=True
        ):
            part.append("\0".join(column))
    if not sheet.lines:
        raise Refusal(Message("The table has a header but no rows. Choose a file with data."))
    while parts:
        sheet.packed.append("\0".join(parts.pop(0)))


def _take_out_summaries(sheet: Sheet, shape: Outline) -> None:
    numeric = [j for j in shape.numeric if j < len(sheet.packed)]
    _take_out(sheet, subtotal_rows(sheet.packed[j].split("\0") for j in numeric))
    columns = (sheet.packed[j].split("\0") for j in numeric)
    _take_out(sheet, summary_rows(len(sheet.lines), columns, _labelled_apart(sheet)))
    if len(sheet.lines) > MAX_ROWS:
        raise _too_many_rows()


def _labelled_apart(sheet: Sheet) -> set[int]:
    """Rows at the ends with a word, or a blank, of their own in a column that is mostly alike.

    "Total" stands apart from "Shop 1" and "Shop 2", but not from a list of names.
    """
    ends, apart = sheet.ends(MOST_AT_AN_END), set()
    for j, column in enumerate(sheet.packed):
        words = {index: _NUMERAL.sub("0", row[j]) for index, row in ends.items()}
        middle = column.split("\0", 300)[:300]
        kinds = Counter(_NUMERAL.sub("0", cell) for cell in middle)
        if sum(count for count in kinds.values() if count > 2) > 0.6 * len(middle):
            apart |= {index for index, word in words.items() if kinds[word] < 2}
    return apart


def _take_out(sheet: Sheet, found: list[int], why: str = "summary") -> None:
    if found := [index for index in found if sheet.lines[index] not in sheet.options.keep]:
        taken = [LeftOut(sheet.lines.pop(index), why, []) for index in reversed(found)]
        for j, column in enumerate(sheet.packed):
            cells = column.split("\0")
            for summary, index in zip(taken, reversed(found), strict=True):
                summary.cells.append(cells.pop(index))
            sheet.packed[j] = "\0".join(cells)
        sheet.left_out += taken
    if not sheet.lines:
        raise Refusal(Message("The table has a header but no rows. Choose a file with data."))
