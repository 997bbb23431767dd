"""From a column of text to numbers or categories. What could be read two ways is refused."""

import re
from collections.abc import Iterable

import numpy as np

from varinf.arrays import Array
from varinf.message import Message
from varinf_live.lab.limits import Refusal, option, shortened
from varinf_live.lab.parsing import Sheet
from varinf_live.lab.reading.categories import Column, categories
from varinf_live.lab.reading.cells import Marks, is_number, number, plain_numbers, tidy

LARGEST = 1e30
GLANCE = 300
"""How many rows tell what kind of column it is, for the preview and for the decimal mark."""

_DRESSED_NUMBER = re.compile(r"(?:[$€£¥₹৳(<>~'+−-]|[A-Z]{3} )* ?\d")


def holds_numbers(cells: Iterable[str], marks: Marks) -> bool:
    """Whether at least half of the cells that hold anything are numbers."""
    present = [text for text in map(tidy, cells) if not marks.among_numbers(text)]
    return 2 * sum(map(is_number, present)) >= len(present)


def read_column(
    sheet: Sheet, name: str, decimal: str = "", categorical: bool = False, letter_case: str = ""
) -> Column:
    """Read one column. An empty `decimal` or `letter_case` goes by the table's own evidence."""
    cells, decimal = sheet.cells(name), decimal or "point" * bool(sheet.sheets)
    if not categorical and decimal != "comma" and (plain := _proven_numbers(cells)) is not None:
        return _without_codes(sheet, name, plain, [])
    tidied = {cell: tidy(cell) for cell in set(cells)}
    texts = [tidied[cell] for cell in cells]
    absent = set(filter(sheet.marks.among_numbers, tidied.values()))
    present = [text for text in texts if text not in absent]
    if not categorical and present:
        if holds_numbers(present[:: 1 + len(present) // 2000], sheet.marks):
            return _numbers(sheet, name, texts, decimal)
        dressed = [text for text in present if _DRESSED_NUMBER.match(text)]
        shapes = {re.sub(r"[−-]?\d[\d., ]*", "0", text) for text in dressed}
        if 2 * len(dressed) > len(present) and (len(shapes) == 1 or len(set(dressed)) > 12):
            raise _not_a_number(sheet, name, texts, next(t for t in dressed if not is_number(t)))
    return categories(name, texts, sheet.marks, letter_case)


def _proven_numbers(cells: list[str]) -> Array | None:
    """The quick way, for a column that Python can read and that proves its points decimal."""
    joined = "\n".join(cells)
    proven = "." not in joined or re.search(r"\.(?!\d{3}\b)\d|\b0\.|\d{4}\.", joined)
    values = plain_numbers(cells) if proven else None
    return None if values is None or np.any(np.abs(values) > LARGEST) else values


def _without_codes(sheet: Sheet, name: str, values: Array, notes: list[Message]) -> Column:
    """A mark of -999 also stands for -999.0."""
    values[np.isin(values, sheet.marks.codes)] = np.nan
    return Column(name, values, notes=notes)


def _numbers(sheet: Sheet, name: str, texts: list[str], decimal: str) -> Column:
    present = [text for text in dict.fromkeys(texts) if not sheet.marks.among_numbers(text)]
    readings = {mark: {text: number(text, mark) for text in present} for mark in ("point", "comma")}
    failures = {mark: [t for t in present if readings[mark][t] is None] for mark in readings}
    notes = []
    if not decimal:
        decimal = min(failures, key=lambda mark: len(failures[mark]))
        two_ways = [t for t in present if readings["point"][t] != readings["comma"][t]]
        if two_ways and not any(failures.values()):
            decimal = _settle(sheet, name, texts, two_ways)
            if decimal == "comma" or "," in two_ways[0]:
                note = Message(
                    "In {name}, “{text}” is read as {value:g}, going by the decimal mark of the "
                    "other columns.",
                    name=name,
                    text=two_ways[0],
                    value=readings[decimal][two_ways[0]],
                )
                notes.append(note)
    values = readings[decimal]
    for text, value in values.items():
        if value is None and is_number(text):
            raise Refusal(
                Message(
                    "In {name}, {place} holds “{text}”, which does not go with the column's "
                    "decimal mark “{mark}”. Write all its numbers in one way.",
                    name=name,
                    place=sheet.place(texts.index(text)),
                    text=shortened(text),
                    mark="." if decimal == "point" else ",",
                )
            )
        if value is None or abs(value) > LARGEST:
            raise _not_a_number(sheet, name, texts, text)
    return _without_codes(sheet, name, np.array([values.get(t, np.nan) for t in texts]), notes)


def _settle(sheet: Sheet, name: str, texts: list[str], two_ways: list[str]) -> str:
    """The decimal mark of a column in which every number is like 1,234 or like 1.234."""
    proven = set()
    for other in sheet.names:
        if holds_numbers(cells := sheet.cells(other, GLANCE), sheet.marks):
            for text in map(tidy, cells):
                marks = [mark for mark in ("point", "comma") if number(text, mark) is not None]
                proven.update(marks if len(marks) == 1 else [])
    # Three decimals are written for every number or trimmed from all: 950 beside 1.250 is neither.
    uneven = any(map(str.isdigit, texts)) and any(text.endswith("0") for text in two_ways)
    points = not any("," in text for text in two_ways)
    if len(proven) == 1 and not (points and uneven and proven == {"point"}):
        return proven.pop()
    if points and not (proven or uneven) and sheet.options.separator != ";":
        return "point"
    text = two_ways[0]
    raise Refusal(
        Message(
            "In {name}, {place} holds “{text}”, which is {point:g} with a decimal point and "
            "{comma:g} with a decimal comma. Choose the decimal mark{how}.",
            how=option("decimal point or --decimal comma"),
            name=name,
            place=sheet.place(texts.index(text)),
            text=text,
            point=number(text, "point"),
            comma=number(text, "comma"),
        )
    )


def _not_a_number(sheet: Sheet, name: str, texts: list[str], text: str) -> Refusal:
    return Refusal(
        Message(
            "In {name}, {place} holds “{text}”, which is not a usable number. Write a plain "
            "number, or if it stands for a missing value, add it to the missing marks{marks}. If "
            "the column holds labels, treat it as categories{how}.",
            marks=option("missing"),
            how=option("categorical"),
            name=name,
            place=sheet.place(texts.index(text)),
            text=shortened(text),
        )
    )
