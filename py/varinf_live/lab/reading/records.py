"""From a text table or a workbook to its rows of cells. Libraries do the splitting."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date, time
from itertools import islice
from typing import Any

from varinf.message import Message
from varinf_live.lab.limits import MAX_ROW_CHARACTERS, Refusal, option

Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

SEPARATORS = "\t;|,"
_SAMPLE_CHARACTERS = 30_000  # The sniffer's time can grow as the square of this.
_MAX_UNZIPPED_MEGABYTES = 400


def lines_of(data: bytes, encoding: str) -> Iterator[str]:
    """The text a line at a time, so that no second copy of a large file is made."""
    stream = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
    for number, line in enumerate(iter(lambda: stream.readline(MAX_ROW_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_ROW_CHARACTERS:
            message = Message(
                "Line {line} is over the limit of {limit:,} characters. Save the table with each "
                "row on a line of its own.",
                line=number,
                limit=MAX_ROW_CHARACTERS,
            )
            raise Refusal(message)
        yield line.replace("\0", "\ufffd").removeprefix("\ufeff").removesuffix("\x1a")


def sniffed_separator(lines: Iterator[str]) -> str:
    """What `csv.Sniffer` makes of the first lines."""
    first = [line.strip("\r\n")[:_SAMPLE_CHARACTERS] for line in islice(lines, 200)]
    if re.match(r'\s*[\[{]\s*[\[{"]', "\n".join(first[:5])):
        raise Refusal(Message("This is JSON, not a table. Convert it to CSV, and use that file."))
    if not any(map(str.strip, first)):
        raise Refusal(Message("The file is empty. Choose one that holds a table."))
    if not (first := [line for line in first if any(mark in line for mark in SEPARATORS)]):
        message = Message(
            "Only one column was found. Choose the separator{how}, or save the table with commas, "
            "semicolons or tabs between its columns.",
            how=option("separator"),
        )
        raise Refusal(message, "separator")
    # It wants nineteen lines in twenty to be alike, which a short table with a title has not.
    middle = first[len(first) // 2 : len(first) // 2 + 3]
    sample = "\n".join(first + middle * ((200 - len(first)) // len(middle)))[:_SAMPLE_CHARACTERS]
    sniffer = csv.Sniffer()
    # Where two are equally regular, the commas are the likelier to be inside the cells.
    sniffer.preferred = list(SEPARATORS)
    try:
        return sniffer.sniff(sample.rpartition("\n")[0] or sample, SEPARATORS).delimiter
    except csv.Error:
        message = Message(
            "The rows are too uneven to tell what separates the cells. Choose the separator{how}.",
            how=option("separator"),
        )
        raise Refusal(message, "separator") from None


def text_records(lines: Iterator[str], separator: str) -> Iterator[Record]:
    """As RFC 4180 has them, though a stray quotation mark within one line is let pass."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_CHARACTERS))
    taken: list[str] = []
    start = size = 1

    def open_quote() -> Refusal:
        message = Message(
            "Line {line} opens a quotation mark that is not closed. Close or remove it.", line=start
        )
        return Refusal(message)

    def feed() -> Iterator[str]:
        nonlocal size
        for line in lines:
            size = len(line) + size * bool(taken)
            if size > MAX_ROW_CHARACTERS:
                raise open_quote()
            taken.append(line)
            yield line

    for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True):
        if len(taken) > 1:  # Here a stray mark would swallow whole rows.
            try:
                next(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error:
                raise open_quote() from None
        yield start, cells
        start += len(taken)
        taken.clear()


def is_workbook(data: bytes) -> bool:
    """Whether it is a zip file, as .xlsx and .ods are, or an old .xls."""
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


class Workbook:
    """An .xlsx file. A formula gives the value that was saved with it."""

    def __init__(self, data: bytes) -> None:
        import openpyxl

        try:
            size = sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(data)).infolist())
            if size <= _MAX_UNZIPPED_MEGABYTES * 10**6:
                with warnings.catch_warnings(action="ignore"):
                    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        except Exception as error:  # The library raises many kinds for a file that is not its own.
            raise self._unreadable() from error
        if size > _MAX_UNZIPPED_MEGABYTES * 10**6:
            message = Message(
                "Unpacked, the workbook is over the limit of {limit} MB. Save the sheet as CSV.",
                limit=_MAX_UNZIPPED_MEGABYTES,
            )
            raise Refusal(message)
        sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
        self.sheets = {sheet.title: sheet for sheet in sheets}

    def first_table(self) -> str:
        """The first sheet that starts with several rows of several cells, unlike a cover."""

        def is_table(name: str) -> bool:
            return sum(sum(map(bool, cells)) > 1 for _, cells in islice(self.records(name), 50)) > 3

        return next(filter(is_table, self.sheets), next(iter(self.sheets), ""))

    def records(self, name: str) -> Iterator[Record]:
        try:
            self.sheets[name].reset_dimensions()  # Some programs write a size that is too small.
            for line, row in enumerate(self.sheets[name].iter_rows(values_only=True), 1):
                cells = list(map(_as_text, row))
                while cells and not cells[-1]:
                    cells.pop()
                yield line, cells
        except Exception as error:
            raise self._unreadable() from error

    @staticmethod
    def _unreadable() -> Refusal:
        message = Message(
            "This is a damaged workbook, or a kind other than .xlsx. Open it, and save the sheet "
            "as CSV or .xlsx."
        )
        return Refusal(message)


def _as_text(value: Any) -> str:
    if isinstance(value, date | time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value)
