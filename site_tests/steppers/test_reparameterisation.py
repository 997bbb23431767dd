"""The numbers that the reparameterisation stepper shows, and what it says when a step fails."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from varinf.estimators import reparameterised
from varinf_live.steppers._reparameterisation_ascent import Step, kl
from varinf_live.steppers._reparameterisation_charts import LANDSCAPE
from varinf_live.steppers.reparameterisation import STEPPER

DEFAULTS = {control.name: control.value for control in STEPPER.controls}
CONTROLS = st.fixed_dictionaries({c.name: st.floats(c.low, c.high) for c in STEPPER.controls})


def frames(**changes):
    return STEPPER.frames(**DEFAULTS | changes)


def drawn_q(frame):
    (dot,) = [m for m in frame.charts[1].marks if m.colour == "q" and hasattr(m, "radius")]
    return dot.x[0], dot.y[0]


def test_the_default_draw():
    _, draw, slope, chain, entropy, update, exact, *_ = frames()
    assert r"0.00 + 1.00 \cdot 0.50 = 0.50" in draw.formula
    assert "(2 - 0.50) / 0.25 = 6.00" in slope.formula
    assert r"6.00 \cdot 0.50 = 3.00" in chain.formula
    assert "3.00 + 1 / 1.00 = 4.00" in entropy.formula
    assert_allclose(drawn_q(update), (0.3, 1.2))
    assert r"(8.00,\ -3.00)" in exact.formula
    assert "pushes $s$ the wrong way" in exact.caption


def test_repeating_converges():
    last = frames()[-1]
    assert_allclose(drawn_q(last), (2, 0.5), atol=0.05)
    assert "settled" in last.caption


@given(CONTROLS)
def test_the_step_is_the_librarys_estimator(values):
    m, s, noise = values["m"], values["s"], values["noise"]
    step = Step(m, s, noise, values["step_size"])
    library = reparameterised(
        lambda w: 4 * (2 - w), np.array([[m], [np.log(s)]]), np.array([[noise]])
    )
    assert_allclose([step.slope, s * step.s_slope], library.ravel(), atol=1e-9)


@given(CONTROLS)
def test_q_is_always_a_distribution_inside_the_chart(values):
    for frame in frames(**values):
        m, s = drawn_q(frame)
        assert frame.charts[1].x.low <= m <= frame.charts[1].x.high
        assert 0 < s <= frame.charts[1].y.high


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"noise": -3, "step_size": 0.1}, "$s = -4.90$, but a standard deviation must be positive"),
        ({"step_size": 0.6}, "overshoots to $m = 3.60$, $s = 3.40$"),
        ({"step_size": 0.3}, "so the run stops"),
        ({"step_size": 0.005}, "is still"),
    ],
)
def test_a_run_that_fails_says_why(changes, words):
    assert words in frames(**changes)[-1].caption


def test_contours_join_points_of_equal_elbo():
    contours = LANDSCAPE[0]
    heights = [kl(m, s) for m, s in zip(contours.x, contours.y, strict=True) if np.isfinite(m)]
    assert set(np.round(heights, 6)) == {0.5, 2, 5, 10, 20, 35}


@given(CONTROLS)
def test_every_printed_update_adds_up_and_q_fits_its_chart(values):
    number = r"\(?(-?[\d.]+)\)?"
    update = rf"leftarrow {number} \+ {number} \\cdot {number} = {number}"
    for frame in frames(**values):
        for start, size, slope, end in re.findall(update, frame.formula):
            digits = len(end.partition(".")[2])
            assert float(size) > 0
            assert round(float(start) + float(size) * float(slope), digits) == float(end)
        assert not re.match(r"Step \d", frame.caption)
        curves = [mark for mark in frame.charts[0].marks if mark.colour == "q"]
        assert max(max(curve.y) for curve in curves) < frame.charts[0].y.high
    assert len(re.findall(update, frames(**values)[-1].formula)) == 2
