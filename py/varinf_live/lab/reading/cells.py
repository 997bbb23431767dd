"""What the text of one cell means: a name, a missing value, or a number in either convention."""

import re
import unicodedata

MISSING = frozenset(["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n", ".", "?"])
MISSING_NUMBER = MISSING | {"none", "-", "–", "—"}
"""Among words these may be real categories, so they count as missing only among numbers."""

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
