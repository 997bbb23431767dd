"""What the text of one cell means: a name, a missing value, or a number in either convention."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from varinf.arrays import Array

MISSING = frozenset(["na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n", ".", "?"])

# Colour codes, control characters, and marks that are invisible or reorder the text around them.
_UNSEEN = re.compile(
    r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e"
    r"\u2066-\u2069\ufeff]"
)


def _notation(decimal: str, group: str) -> re.Pattern[str]:
    # Groups are of three digits, or in South Asia of two until the last: 12,34,567.
    grouped = rf"(?!0)\d{{1,3}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}}"
    digits = rf"(?:(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+)"
    return re.compile(rf"[+-]?{digits}(?:[eE][+-]?\d+)?")


_NOTATIONS = {"point": _notation(".", ","), "comma": _notation(",", ".")}
_TO_PYTHON = {"point": str.maketrans("", "", ", '’"), "comma": str.maketrans(",", ".", ". '’")}


def tidy(text: str) -> str:
    """The text as it looks: on one line, with single spaces and one spelling of each accent."""
    return " ".join(unicodedata.normalize("NFC", _UNSEEN.sub("", text)).split())


def key(text: str) -> str:
    """What is left of tidy text when letter case and letter width are ignored."""
    return unicodedata.normalize("NFKC", text).casefold()


def number(text: str, decimal: str) -> float | None:
    """The value of tidy text if the decimal mark is "point" or "comma", or else `None`."""
    if not text.isascii():
        # Only full-width forms are narrowed: NFKC would also turn 10² into 102.
        text = re.sub("[\uff01-\uff5e]", lambda wide: key(wide[0]), text)
        text = text.replace("−", "-").replace("–", "-")
    if _NOTATIONS[decimal].fullmatch(text):
        return float(text.translate(_TO_PYTHON[decimal]))
    return None


def is_number(text: str) -> bool:
    return number(text, "point") is not None or number(text, "comma") is not None


def last_place(text: str, decimal: str) -> float:
    """What the last digit of a number counts, such as 0.01 for 3.25. It is 1 for other text."""
    digits, _, exponent = tidy(text).lower().partition("e")
    places = len(digits.partition("." if decimal == "point" else ",")[2])
    return (
        10.0 ** np.clip(int(exponent or 0) - places, -300, 300)
        if number(tidy(text), decimal)
        else 1.0
    )


def plain_numbers(cells: list[str]) -> Array | None:
    """The quick way, for cells that Python itself can read."""
    if not re.search(r"[^0-9.eE+\n-]", "\n".join(cells)):
        with suppress(ValueError):
            return np.array([float(cell or "nan") for cell in cells])
    return None


def numbers_either_way(cells: list[str]) -> list[tuple[Array, str]]:
    """The values under each decimal mark that reads as many as any does. The rest are NaN."""
    if (plain := plain_numbers(cells)) is not None and not re.search(
        r"\.\d{3}\b", cells[0] + " " + cells[-1]
    ):
        return [(plain, "point")]
    tidied, readings = {cell: tidy(cell) for cell in set(cells)}, []
    for mark in _NOTATIONS:
        values = {cell: number(text, mark) for cell, text in tidied.items()}
        readings.append((np.array([values[cell] for cell in cells], dtype=float), mark))
    fewest = min(np.isnan(values).sum() for values, _ in readings)
    return [(values, mark) for values, mark in readings if np.isnan(values).sum() == fewest]


class Marks:
    """Which tidy texts stand for a missing value: the usual ones, with `more` and less `fewer`."""

    def __init__(self, more: Iterable[str] = (), fewer: Iterable[str] = ()) -> None:
        self._fewer = {key(tidy(mark)) for mark in fewer} - {""}
        self._marks = {"", *MISSING, *(key(tidy(mark)) for mark in more)} - self._fewer
        self.codes = [value for mark in more if (value := number(tidy(mark), "point")) is not None]

    def is_added(self, text: str) -> bool:
        return key(text) not in MISSING

    def among_words(self, text: str) -> bool:
        return key(text) in self._marks

    def among_numbers(self, text: str) -> bool:
        """There, "None" and any bare punctuation count too, which among words may be categories."""
        is_filler = key(text) == "none" or not any(map(str.isalnum, text))
        return self.among_words(text) or (
            is_filler and key(text) not in self._fewer and text != "∞"
        )
