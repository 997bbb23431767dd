"""From a column of text to numbers or categories. What could be read two ways is refused."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from varinf.arrays import Array
from varinf.message import Message
from varinf_live.lab.limits import Refusal, listing, shortened
from varinf_live.lab.parsing import Sheet
from varinf_live.lab.reading.cells import MISSING, MISSING_NUMBER, is_number, key, number, tidy

_YES = "yes y true t ja wahr oui vrai sí si sim да 是 হ্যাঁ"
_NO = "no n false f nein falsch non faux não нет 否 না"
YES, NO = frozenset(key(_YES).split()), frozenset(key(_NO).split())
LARGEST = 1e30
GLANCE = 300
"""How many rows tell what kind of column it is, for the preview and for the decimal mark."""

_DRESSED_NUMBER = re.compile(r"(?:[$€£¥₹৳(<>~'+−-]|[A-Z]{3} )* ?\d")


@dataclass(frozen=True, eq=False)
class Column:
    """`values` holds numbers, or indices into `levels` for categories. NaN is a missing value."""

    name: str
    values: Array
    levels: list[str] | None = None
    notes: list[Message] = field(default_factory=list)


def holds_numbers(cells: Iterable[str]) -> bool:
    """Whether at least half of the cells that hold anything are numbers."""
    present = [text for text in map(tidy, cells) if key(text) not in MISSING_NUMBER]
    return 2 * sum(map(is_number, present)) >= len(present)


def read_column(sheet: Sheet, name: str, decimal: str = "", categorical: bool = False) -> Column:
    """Read one column. `decimal` is "point", "comma", or "" to go by the table's own evidence."""
    cells = sheet.cells(name)
    if not categorical and decimal != "comma" and (plain := _plain_numbers(cells)) is not None:
        return Column(name, plain)
    tidied = {cell: tidy(cell) for cell in set(cells)}
    texts = [tidied[cell] for cell in cells]
    present = [text for text in texts if key(text) not in MISSING_NUMBER]
    if categorical:
        return _categories(name, texts)
    if holds_numbers(present[:: 1 + len(present) // 2000]):
        return _numbers(sheet, name, texts, decimal)
    dressed = [text for text in present if _DRESSED_NUMBER.match(text)]
    shapes = {re.sub(r"[−-]?\d[\d., ]*", "0", text) for text in dressed}
    if 2 * len(dressed) > len(present) and (len(shapes) == 1 or len(set(dressed)) > 12):
        raise _not_a_number(sheet, name, texts, next(t for t in dressed if not is_number(t)))
    return _categories(name, texts)


def _plain_numbers(cells: list[str]) -> Array | None:
    """The quick way, for a column that Python can read and that proves its points decimal."""
    joined = "\n".join(cells)
    proven = "." not in joined or re.search(r"\.(?!\d{3}\b)\d|\b0\.|\d{4}\.", joined)
    if proven and not re.search(r"[^0-9.eE+\n-]", joined):
        with suppress(ValueError):
            values = np.array([float(cell or "nan") for cell in cells])
            return None if np.any(np.abs(values) > LARGEST) else values
    return None


def _numbers(sheet: Sheet, name: str, texts: list[str], decimal: str) -> Column:
    present = [text for text in dict.fromkeys(texts) if key(text) not in MISSING_NUMBER]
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
    return Column(name, np.array([values.get(text, np.nan) for text in texts]), notes=notes)


def _settle(sheet: Sheet, name: str, texts: list[str], two_ways: list[str]) -> str:
    """The decimal mark of a column in which every number is like 1,234 or like 1.234."""
    proven = set()
    for other in sheet.names:
        if holds_numbers(cells := sheet.cells(other, GLANCE)):
            for text in map(tidy, cells):
                marks = [mark for mark in ("point", "comma") if number(text, mark) is not None]
                proven.update(marks if len(marks) == 1 else [])
    # Three decimals are written for every number or trimmed from all: 950 beside 1.250 is neither.
    uneven = any(map(str.isdigit, texts)) and any(text.endswith("0") for text in two_ways)
    points = not any("," in text for text in two_ways)
    if len(proven) == 1 and not (points and uneven and proven == {"point"}):
        return proven.pop()
    if points and not (proven or uneven) and sheet.delimiter != ";":
        return "point"
    text = two_ways[0]
    raise Refusal(
        Message(
            "In {name}, {place} holds “{text}”, which is {point:g} with a decimal point and "
            "{comma:g} with a decimal comma. Choose the decimal mark (on the command line, "
            "--decimal point or --decimal comma).",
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
            "number, or leave the cell empty if it is missing. If the column holds labels, treat "
            "it as categories (on the command line, --categorical).",
            name=name,
            place=sheet.place(texts.index(text)),
            text=shortened(text),
        )
    )


def _categories(name: str, texts: list[str]) -> Column:
    spellings: dict[str, list[str]] = {}
    for text, _ in Counter(texts).most_common():
        if key(text) not in MISSING:
            spellings.setdefault(key(text).rstrip(".。") or text, []).append(text)
    if spellings.keys() <= YES | NO and spellings.keys() & YES and spellings.keys() & NO:
        groups = [[k for k in spellings if k in words] for words in (NO, YES)]
        levels, notes = [group[0] for group in groups], []
    else:
        order = sorted(spellings, key=lambda k: (number(k, "point") or 0, k))
        groups, levels = [[k] for k in order], [spellings[k][0] for k in order]
        notes = [
            Message(
                "In {name}, these count as one category: {spellings}. If they differ, rename them.",
                name=name,
                spellings=listing(spellings[k]),
            )
            for k in order
            if len(spellings[k]) > 1
        ]
    index = {text: i for i, group in enumerate(groups) for k in group for text in spellings[k]}
    return Column(name, np.array([index.get(text, np.nan) for text in texts], float), levels, notes)
