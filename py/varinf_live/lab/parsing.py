"""From a file to named columns of text."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from varinf.message import Message
from varinf_live.lab.limits import MAX_ROWS, Refusal, listing
from varinf_live.lab.reading.cells import is_number, key, tidy
from varinf_live.lab.reading.decoding import decode
from varinf_live.lab.reading.layout import find_delimiter, find_header, records

_SUMMARY = re.compile(
    r"(grand |sub)?(totals?|totale|sum|summe|gesamt|mean|average|итого|合计|合計|总计|মোট)\s?:?"
)


@dataclass(eq=False)
class Sheet:
    """A table as text. Rows are numbered from 1, below the header, without blank ones."""

    encoding: str
    delimiter: str
    header_line: int
    names: list[str]
    lines: list[int] = field(default_factory=list)
    """The line of the file on which each row starts."""
    remarks: list[int] = field(default_factory=list)
    """Lines below the header that are no rows: comments, footnotes and the header again."""
    summaries: list[int] = field(default_factory=list)
    """Lines at the end that are labelled as totals or averages."""
    packed: list[str] = field(default_factory=list)
    """Each column as one string, since millions of small ones would not fit in a phone."""

    @property
    def code_page(self) -> bool:
        """Whether the encoding is of the kind that can be wrong and still give text."""
        return not self.encoding.lower().startswith(("ascii", "utf"))

    def cells(self, name: str, most: int = MAX_ROWS) -> list[str]:
        """A column's first cells, as they were written."""
        count = min(most, len(self.lines))
        return self.packed[self.names.index(name)].split("\0", count)[:count]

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
        elif self.code_page:
            message = Message(
                "There is no column “{name}”. The columns are: {names}. If they look wrong, "
                "choose the encoding (on the command line, --encoding).",
                name=wanted,
                names=listing(self.names, 60),
            )
        else:
            message = Message(
                "There is no column “{name}”. The columns are: {names}.",
                name=wanted,
                names=listing(self.names, 60),
            )
        raise Refusal(message)

    def place(self, index: int) -> Message:
        """Where the row with this index is, for a message."""
        return Message("row {row} (line {line} of the file)", row=index + 1, line=self.lines[index])


def read(data: bytes, encoding: str = "") -> Sheet:
    """Read a CSV or TSV file as people save them.

    Raises:
        Refusal: If it is no table, is too large, or has a row that does not fit the header.
    """
    text, encoding = decode(data, encoding)
    text = text.replace("\0", "\ufffd").removesuffix("\x1a")
    delimiter = find_delimiter(text)
    header_line, header = find_header(text, delimiter)
    sheet = Sheet(encoding, delimiter, header_line, _names(header))
    rows, parts = _rows(text, sheet, header), []
    while block := list(islice(rows, 2000)):
        parts.append(["\0".join(column) for column in zip(*block, strict=True)])
    sheet.packed = ["\0".join(column) for column in zip(*parts, strict=True)]
    if not sheet.lines:
        raise Refusal(Message("The table has a header but no rows. Choose a file with data."))
    kept = [j for j, name in enumerate(header) if name or sheet.packed[j].strip("\0 ")]
    sheet.names, sheet.packed = [sheet.names[j] for j in kept], [sheet.packed[j] for j in kept]
    _drop_summaries(sheet)
    return sheet


def _names(header: list[str]) -> list[str]:
    """A different name for each column. A blank or repeated one gets its position."""
    counts = Counter(header)
    names = [
        name if name and counts[name] == 1 else f"{name} (#{j})".strip()
        for j, name in enumerate(header, 1)
    ]
    return names if len(set(names)) == len(names) else _names(names)


def _rows(text: str, sheet: Sheet, header: list[str]) -> Iterator[list[str]]:
    width = len(header)
    least = max(j for j, name in enumerate(header, 1) if name)
    for line, cells in records(text, sheet.delimiter):
        if line <= sheet.header_line:
            continue
        first = cells[0].strip()
        alone = not any(map(str.strip, cells[1:]))
        remark = (len(cells) == 1 and not is_number(first)) or (
            first.startswith("#") and (alone or len(cells) != width)
        )
        if remark or (first == header[0] and [*map(tidy, cells)] == header):
            sheet.remarks.append(line)
            continue
        if len(cells) < least or any(map(str.strip, cells[width:])):
            raise Refusal(
                Message(
                    "Line {line} has {found} cells, but the header on line {header} has {wanted}. "
                    "Add the missing cells, or put quotes round any that hold the separator.",
                    line=line,
                    found=len(cells),
                    header=sheet.header_line,
                    wanted=least,
                )
            )
        if len(sheet.lines) == MAX_ROWS:
            raise Refusal(
                Message(
                    "The table is over the limit of {limit:,} rows. Save a random sample of them.",
                    limit=MAX_ROWS,
                )
            )
        sheet.lines.append(line)
        yield cells if len(cells) == width else (cells + [""] * width)[:width]


def _drop_summaries(sheet: Sheet) -> None:
    """Leave out last rows with a label such as Total, unless other rows have it as a value."""
    while len(sheet.lines) > 1:
        split = (column.rpartition("\0") for column in sheet.packed)
        earlier, _, label = next((parts for parts in split if parts[2].strip()), ("", "", ""))
        label = key(tidy(label))
        if not _SUMMARY.fullmatch(label) or label in map(str.strip, key(earlier).split("\0")):
            return
        sheet.summaries.insert(0, sheet.lines.pop())
        sheet.packed = [column.rpartition("\0")[0] for column in sheet.packed]
