"""What a stepper's file declares: its controls, and a function from their values to frames."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from varinf.message import Message
from varinf_live.charts import Chart


class Impossible(ValueError):
    """A control's value makes no sense. The page says so at that control and keeps its frame."""

    def __init__(self, control: str, message: str) -> None:
        super().__init__(message)
        self.control, self.message = control, message


def _number(control: str, typed: object) -> float:
    try:
        value = float(str(typed).replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise Impossible(control, Message("Enter a number, such as 0.5."))
    return value


@dataclass(frozen=True)
class Slider:
    """One number in a range, set by sliding or typing. With a whole `step` it is an `int`."""

    name: str
    label: str
    low: float
    high: float
    _: KW_ONLY
    step: float
    value: float

    def read(self, typed: object) -> float:
        value = _number(self.name, typed)
        if not self.low <= value <= self.high:
            raise Impossible(
                self.name,
                Message("Enter a number from {low:g} to {high:g}.", low=self.low, high=self.high),
            )
        if not isinstance(self.step, int):
            return value
        if not value.is_integer():
            raise Impossible(self.name, Message("Enter a whole number."))
        return int(value)


@dataclass(frozen=True)
class Numbers:
    """A row of typed numbers, such as the probabilities of three states."""

    name: str
    label: str
    _: KW_ONLY
    value: Sequence[float]

    def read(self, typed: object) -> list[float]:
        if not isinstance(typed, list | tuple) or len(typed) != len(self.value):
            raise Impossible(self.name, Message("Enter {count} numbers.", count=len(self.value)))
        return [_number(self.name, entry) for entry in typed]


@dataclass(frozen=True)
class Choice:
    """One of a few options, given as {value: plain-text label}."""

    name: str
    label: str
    options: Mapping[str, str]
    _: KW_ONLY
    value: str

    def read(self, typed: object) -> str:
        if not isinstance(typed, str) or typed not in self.options:
            raise Impossible(self.name, Message("Choose one of the options."))
        return typed


@dataclass(frozen=True)
class Preset:
    """A button that sets several controls at once."""

    label: str
    values: Mapping[str, Any]


@dataclass(frozen=True)
class Table:
    """Cells of text, which may hold `$TeX$`. `highlight` is the index of the row to stress."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    highlight: int | None = None


@dataclass(frozen=True)
class Frame:
    """One step: a caption (text with `$TeX$`), a formula (TeX), one or two charts, a table."""

    caption: str
    formula: str
    charts: Sequence[Chart]
    table: Table | None = None


@dataclass(frozen=True)
class Stepper:
    """`frames` takes each control's value by its name. Play shows a frame for `seconds`."""

    title: str
    controls: Sequence[Slider | Numbers | Choice]
    frames: Callable[..., Sequence[Frame]]
    presets: Sequence[Preset] = ()
    seconds: float = 1.6


def tex(value: float, digits: int = 3) -> str:
    """A number for a formula: fixed decimals, no negative zero, powers of ten when huge."""
    if math.isinf(value):
        return r"\infty" if value > 0 else r"-\infty"
    if abs(value) >= 1e6:
        mantissa, exponent = f"{value:.2e}".split("e")
        return rf"{mantissa} \times 10^{{{int(exponent)}}}"
    return f"{value:z.{digits}f}"


def aligned(*lines: str) -> str:
    """One formula from several lines of TeX, lined up at each one's `&`."""
    return r"\begin{aligned} " + r" \\ ".join(lines) + r" \end{aligned}"
