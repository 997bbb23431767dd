"""How much the lab takes on, and how it says no."""

from collections.abc import Iterable, Mapping

from varinf.message import Message

MAX_MEGABYTES = 100
MAX_ROWS = 100_000
MAX_COLUMNS = 1_000
MAX_ROW_CHARACTERS = 2_000_000
MAX_COEFFICIENTS = 50
"""Not counting the intercept, the groups, or what the outcome's distribution needs."""
MAX_GROUPS = 1_000
MAX_GROUP_EFFECTS = 5_000
MAX_GROUPED_ROWS = 20_000
MAX_ORDERED = 20
SAMPLER_ROWS = 5_000
"""Above this, a model that is neither linear nor grouped is compared on so many of its rows."""


class Refusal(ValueError):
    """The table cannot be used as it is. `message` names the place, and what to do.

    `field` is the name of the choice that is at fault, where it is a single one.
    """

    def __init__(self, message: Message, field: str = "") -> None:
        super().__init__(message)
        self.message, self.field = message, field


class _Option(Message):
    def translated(self, catalogue: Mapping[str, str]) -> str:
        return ""


def option(words: str) -> Message:
    """The command's way to follow some advice. The page, which translates, never shows it."""
    return _Option(f" (--{words})")


def require_size(size: int) -> None:
    """Refuse a file of this many bytes, if need be, before any of it is read."""
    if size > MAX_MEGABYTES * 10**6:
        raise Refusal(
            Message(
                "The file is over the limit of {limit} MB. Save fewer rows or columns.",
                limit=MAX_MEGABYTES,
            )
        )


def listing(items: Iterable[object], most: int = 12) -> str:
    """Names or numbers from the table, which need no translating, as part of a message."""
    texts = [shortened(str(item)) for item in items]
    return ", ".join(texts if len(texts) <= most else [*texts[:most], "…"])


def shortened(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:59]}…"
