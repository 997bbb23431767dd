"""Charts as plain data. The page draws them; every coordinate is computed here, in Python."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from numpy.typing import ArrayLike

Colour = str
"""A role, not a hue: "first", "second", "third", "fourth", "ink", "muted", or a letter to which the
course's `colours` setting gives one of those."""


@dataclass(frozen=True)
class Mark:
    """Something drawn at `x`, `y`. A mark with a label gets an entry in the legend."""

    x: ArrayLike
    y: ArrayLike
    _: KW_ONLY
    colour: Colour = "ink"
    label: str = ""
    opacity: float = 1.0


@dataclass(frozen=True, kw_only=True)
class Line(Mark):
    """A curve through the points. A NaN breaks it, so one mark can hold several curves."""

    dashed: bool = False
    width: float = 2.5


@dataclass(frozen=True, kw_only=True)
class Area(Mark):
    """The region between `base` and `y`."""

    base: ArrayLike = 0.0
    opacity: float = 0.18


@dataclass(frozen=True, kw_only=True)
class Bars(Mark):
    """Bars centred on `x`, from `base` to `y`. `width` is in the units of `x`."""

    base: ArrayLike = 0.0
    width: float = 0.8


@dataclass(frozen=True, kw_only=True)
class Dots(Mark):
    """Points. `radius` is in pixels; `shade` gives each its own opacity, from 0 to 1."""

    radius: float = 4.0
    shade: ArrayLike = 1.0


@dataclass(frozen=True, kw_only=True)
class Arrows(Mark):
    """Arrows from (`x`, `y`) to (`to_x`, `to_y`)."""

    to_x: ArrayLike
    to_y: ArrayLike


@dataclass(frozen=True, kw_only=True)
class Text(Mark):
    """A few characters of plain text, centred just above one point."""

    text: str


@dataclass(frozen=True)
class Handle:
    """A point to drag. Its position along each axis is the value of the slider named for it.

    Where it is not, give `x_scale` and `x_offset`: position = offset + scale × value. The handle
    for a standard deviation, at m + s, is `Handle(m + s, y, x_control="s", x_offset=m)`.
    """

    x: float
    y: float
    _: KW_ONLY
    x_control: str = ""
    y_control: str = ""
    x_offset: float = 0.0
    x_scale: float = 1.0
    y_offset: float = 0.0
    y_scale: float = 1.0
    colour: Colour = "second"


@dataclass(frozen=True)
class Axis:
    """A plain-text label and a range. `ticks` names positions, as for the bars of three states."""

    label: str
    low: float
    high: float
    _: KW_ONLY
    log: bool = False
    ticks: Sequence[tuple[float, str]] = ()


@dataclass(frozen=True)
class Chart:
    """Marks, drawn in order and clipped to the axes. `description` stands in for the picture.

    `equal_scale` widens one axis until a unit is as long on both, so that a circle looks round.
    """

    description: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    handles: Sequence[Handle] = ()
    _: KW_ONLY
    equal_scale: bool = False
