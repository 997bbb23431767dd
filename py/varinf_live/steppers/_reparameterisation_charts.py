"""The reparameterisation stepper's two charts: q over the target, and its path up the ELBO."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from varinf.densities import normal_log_density
from varinf.kl import normal_kl
from varinf.message import Message
from varinf_live.charts import Area, Arrows, Axis, Chart, Dots, Handle, Line, Mark, Text
from varinf_live.steppers._reparameterisation_ascent import LEAST_M, MEAN, MOST_M, MOST_S, SD, Step

W_AXIS = Axis(Message("unknown w"), -3, 7)
M_AXIS = Axis(Message("mean m"), LEAST_M, MOST_M)
S_AXIS = Axis(Message("standard deviation s"), 0, MOST_S)


def _bell(m: float, s: float) -> tuple[np.ndarray, np.ndarray]:
    w = m + s * np.linspace(-4, 4, 65)
    return w, np.exp(normal_log_density(w, m, s))


def _elbo_contours() -> Line:
    """At a given s the KL is quadratic in m, so its contours need no tracing."""
    s = np.geomspace(0.002, 4, 2000)
    least = normal_kl(MEAN, s, MEAN, SD)
    xs: list[ArrayLike] = []
    ys: list[ArrayLike] = []
    for level in (0.5, 2, 5, 10, 20, 35):
        inside = s[least <= level]
        heights = inside[0] + (inside[-1] - inside[0]) * np.sin(np.linspace(0, np.pi / 2, 20)) ** 2
        reach = SD * np.sqrt(np.maximum(0, 2 * (level - normal_kl(MEAN, heights, MEAN, SD))))
        xs += [MEAN - reach, MEAN + reach[::-1], [MEAN - reach[0], np.nan]]
        ys += [heights, heights[::-1], [heights[0], np.nan]]
    x, y = np.concatenate(xs), np.concatenate(ys)
    return Line(x, y, colour="muted", width=1, label=Message("ELBO contours"))


TARGET = (
    Area(*_bell(MEAN, SD), colour="p"),
    Line(*_bell(MEAN, SD), colour="p", label=Message("target p")),
)
LANDSCAPE = (_elbo_contours(), Dots([MEAN], [SD], colour="p", radius=6, label=Message("best fit")))


def densities_chart(first: Step, q: tuple[float, float], extra: Sequence[Mark] = ()) -> Chart:
    peak, tallest = (1 / (s * math.sqrt(2 * math.pi)) for s in (first.s, min(first.s, q[1])))
    return Chart(
        Message("The target, and q with mean {m:.2f} and sd {s:.2f}.", m=q[0], s=q[1]),
        W_AXIS,
        Axis(Message("density"), 0, 1.1 * max(tallest, 1)),
        [
            *TARGET,
            Line(*_bell(first.m, first.s), colour="q", dashed=True, width=1.2, opacity=0.6),
            Line(*_bell(*q), colour="q", label=Message("approximation q")),
            *extra,
        ],
        [
            Handle(first.m, peak, x_control="m"),
            Handle(first.m + first.s, math.exp(-0.5) * peak, x_control="s", x_offset=first.m),
        ],
    )


def path_chart(path: Sequence[tuple[float, float]], extra: Sequence[Mark] = ()) -> Chart:
    m, s = np.transpose(path)
    return Chart(
        Message("The path of m and s over the ELBO's contours. The top is at m = 2, s = 0.5."),
        M_AXIS,
        S_AXIS,
        [*LANDSCAPE, Dots(m[-1:], s[-1:], colour="q"), Line(m, s, colour="q", width=1.5), *extra],
        [Handle(*path[0], x_control="m", y_control="s")],
    )


def draw_marks(step: Step) -> list[Mark]:
    """The draw on the w axis, or a pointer to it if it falls outside."""
    if W_AXIS.low <= step.w <= W_AXIS.high:
        return [Dots([step.w], [0.04], radius=5), Text([step.w], [0.07], text="w")]
    edge, text = (W_AXIS.low + 0.6, "← w") if step.w < W_AXIS.low else (W_AXIS.high - 0.6, "w →")
    return [Text([edge], [0.07], text=text)]


def pull_arrow(step: Step) -> Arrows:
    """The model's gradient at the draw. It is not a distance, so it has a scale of its own."""
    return Arrows([step.w], [0.04], to_x=[step.w + 0.2 * step.slope], to_y=[0.04], colour="p")


def step_arrow(step: Step, m_slope: float, s_slope: float, exact: bool = False) -> Arrows:
    """Where a step along this gradient would lead."""
    return Arrows(
        [step.m],
        [step.s],
        to_x=[step.m + step.size * m_slope],
        to_y=[step.s + step.size * s_slope],
        colour="p" if exact else "ink",
        label=Message("exact step") if exact else Message("this draw's step"),
    )
