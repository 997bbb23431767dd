"""One reparameterised gradient step, taken apart, and then repeated until q settles on p."""

import math
import re
from collections.abc import Callable, Sequence

from varinf.message import Message
from varinf_live.stepper import Frame, Preset, Slider, Stepper, aligned, tex
from varinf_live.steppers._reparameterisation_ascent import MEAN, SD, STEPS, Step, climb, kl
from varinf_live.steppers._reparameterisation_charts import (
    densities_chart,
    draw_marks,
    path_chart,
    pull_arrow,
    step_arrow,
)

SHOWN_STEPS = (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30, 50, 100, 200, STEPS)
BY_M, BY_S = r"\tfrac{\partial}{\partial m}", r"\tfrac{\partial}{\partial s}"


def _factor(text: str) -> str:
    """A number that follows an operator, in brackets if it is negative."""
    return f"({text})" if text.startswith("-") else text


def _worked(rule: Callable[..., float], *operands: float, digits: int = 2) -> list[str]:
    """The operands and their result, with decimals enough for a reader's own sum to agree."""
    result = tex(rule(*operands), digits)
    for shown in range(2, 12):
        written = [_decimals(operand, shown) for operand in operands]
        if tex(rule(*map(float, written)), digits) == result:
            break
    return [*written, result]


def _decimals(value: float, digits: int) -> str:
    """To this many decimals, or significant digits if it is small, without needless zeros."""
    if 1e-9 < abs(value) < 0.1:
        digits += math.floor(-math.log10(abs(value)))
    return re.sub(r"(\.\d\d\d*?)0+$", r"\1", f"{value:z.{digits}f}")


def _update(step: Step) -> str:
    def line(name: str, start: float, slope: float) -> str:
        # Enough decimals to see the move, however short the step.
        digits = min(max(2, math.ceil(-math.log10(abs(step.size * slope) + 1e-12))), 5)
        operands = start, step.size, slope
        was, size, by, now = _worked(lambda a, b, c: a + b * c, *operands, digits=digits)
        return rf"{name} &\leftarrow {was} + {size} \cdot {_factor(by)} = {now}"

    return aligned(line("m", step.m, step.slope), line("s", step.s, step.s_slope))


def _failure(step: Step) -> Message:
    m, s = step.end
    if step.collapses:
        return Message(
            "This step would make $s = {s}$, but a standard deviation must be positive, so "
            "the run stops. Use a smaller step, or step in $\\log s$ as real code does.",
            s=tex(s, 2),
        )
    return Message(
        "This step overshoots to $m = {m}$, $s = {s}$, off the chart, so the run stops. "
        "Steps too long for their slope can make a fit diverge: use a smaller one.",
        m=tex(m, 2),
        s=tex(s, 2),
    )


def _estimate_frames(step: Step) -> list[Frame]:
    """From the noise to the estimate of the gradient."""
    start = (step.m, step.s)
    through_w = step.slope * step.noise
    m, s, noise, w = _worked(lambda m, s, noise: m + s * noise, step.m, step.s, step.noise)
    at, g = _worked(lambda w: (MEAN - w) / SD**2, step.w)
    chain = _worked(lambda g, noise: g * noise, step.slope, step.noise)
    push = _worked(lambda by_w, s: by_w + 1 / s, through_w, step.s)
    pulled = densities_chart(step, start, [*draw_marks(step), pull_arrow(step)])
    still = path_chart([start])
    return [
        Frame(
            Message(
                "Start with noise $\\varepsilon$ from a standard Gaussian. It does not depend on "
                "$m$ or $s$, so it can be held still while they change."
            ),
            aligned(
                rf"p &= \mathcal{{N}}({MEAN:g}, {SD:g}^2)",
                rf"q &= \mathcal{{N}}({m}, {s}^2)",
                rf"\varepsilon &= {noise}",
            ),
            [densities_chart(step, start), still],
        ),
        Frame(
            Message("Stretch the noise by $s$ and shift it by $m$. That makes a draw from $q$."),
            aligned(r"w &= m + s\,\varepsilon", rf"&= {m} + {s} \cdot {_factor(noise)} = {w}"),
            [densities_chart(step, start, draw_marks(step)), still],
        ),
        Frame(
            Message(
                "Ask the model for its gradient $g$ at the draw. It says which way $w$ should "
                "move to become more probable, and how strongly."
            ),
            aligned(
                rf"g &= \tfrac{{d}}{{dw}} \log p(w) = ({MEAN:g} - w) / {SD:g}^2",
                rf"&= ({MEAN:g} - {_factor(at)}) / {SD**2:g} = {g}",
            ),
            [pulled, still],
        ),
        Frame(
            Message(
                "The chain rule passes $g$ back to the parameters. A unit of $m$ moves $w$ by 1, "
                "and a unit of $s$ moves it by $\\varepsilon$."
            ),
            aligned(
                rf"{BY_M} \log p &= g \cdot 1 = {g}",
                rf"{BY_S} \log p &= g\,\varepsilon = {chain[0]} \cdot {_factor(chain[1])}"
                rf" = {chain[2]}",
            ),
            [pulled, path_chart([start], [step_arrow(step, step.slope, through_w)])],
        ),
        Frame(
            Message(
                "The entropy of $q$ is $\\log s$ plus a constant, so it adds $1/s$. That is the "
                "push which keeps $q$ from shrinking to a point."
            ),
            aligned(
                rf"{BY_M} \mathrm{{ELBO}} &\approx {g}",
                rf"{BY_S} \mathrm{{ELBO}} &\approx {push[0]} + 1 / {push[1]} = {push[2]}",
            ),
            [pulled, path_chart([start], [step_arrow(step, step.slope, step.s_slope)])],
        ),
    ]


def _comparison(step: Step, exact: tuple[float, float]) -> Message:
    wrong_m, wrong_s = exact[0] * step.slope < -1e-9, exact[1] * step.s_slope < -1e-9
    if math.hypot(*exact) < 1e-9:
        verdict = Message("Here $q$ already equals $p$, so any movement is pure noise.")
    elif wrong_m and wrong_s:
        verdict = Message("This draw pushes both $m$ and $s$ the wrong way.")
    elif wrong_m or wrong_s:
        verdict = Message("This draw pushes ${name}$ the wrong way.", name="m" if wrong_m else "s")
    else:
        verdict = Message("This draw does not oppose the exact gradient in $m$ or in $s$.")
    return Message(
        "{verdict} Averaged over all draws, the estimate is the exact gradient.", verdict=verdict
    )


def _update_frames(step: Step) -> list[Frame]:
    """The first update, and how it compares with the exact gradient."""
    start = (step.m, step.s)
    path = [start] if step.fails else [start, step.end]
    exact = step.exact
    densities, taken = densities_chart(step, path[-1]), step_arrow(step, step.slope, step.s_slope)
    moved = Message("Move each parameter by the step size $\\eta$ times its estimated gradient.")
    caption = _failure(step) if step.fails else moved
    update = Frame(caption, _update(step), [densities, path_chart(path, [taken])])
    if step.fails:
        return [update]
    comparison = Frame(
        _comparison(step, exact),
        aligned(
            rf"\varepsilon = {tex(step.noise, 2)}: &\quad"
            rf" ({tex(step.slope, 2)},\ {tex(step.s_slope, 2)})",
            rf"\nabla_{{m, s}}\,\mathrm{{ELBO}}: &\quad ({tex(exact[0], 2)},\ {tex(exact[1], 2)})",
        ),
        [densities, path_chart(path, [taken, step_arrow(step, *exact, exact=True)])],
    )
    return [update, comparison]


def _repeat_frame(steps: Sequence[Step]) -> Frame:
    """The last of `steps`, at the end of the path that they make."""
    step, count = steps[-1], len(steps)
    path = [(earlier.m, earlier.s) for earlier in steps]
    if step.fails:
        return Frame(
            Message("Update {count}: {trouble}", count=count, trouble=_failure(step)),
            _update(step),
            [
                densities_chart(steps[0], path[-1], draw_marks(step)),
                path_chart(path, [step_arrow(step, step.slope, step.s_slope)]),
            ],
        )
    gap = kl(*step.end)
    if count < STEPS:
        caption = Message(
            "Update {count} draws $\\varepsilon = {noise}$, and the step size has shrunk to "
            "{size}. The KL divergence from $q$ to $p$ is now {gap}.",
            count=count,
            noise=tex(step.noise, 2),
            size=_decimals(step.size, 2),
            gap=tex(gap),
        )
    elif gap < 0.02:
        caption = Message(
            "After {count} updates the KL divergence is {gap}. Every one was noisy, but the "
            "errors have averaged out and $q$ has settled on $p$.",
            count=count,
            gap=tex(gap),
        )
    else:
        caption = Message(
            "After {count} updates the KL divergence is still {gap}. Steps too short arrive "
            "slowly, and steps too long keep jittering: try another step size.",
            count=count,
            gap=tex(gap),
        )
    return Frame(
        caption,
        _update(step),
        [densities_chart(steps[0], step.end, draw_marks(step)), path_chart([*path, step.end])],
    )


def frames(m: float, s: float, noise: float, step_size: float) -> list[Frame]:
    steps = climb(Step(m, s, noise, step_size))
    counts = sorted({min(count, len(steps)) for count in SHOWN_STEPS} - {1})
    return [
        *_estimate_frames(steps[0]),
        *_update_frames(steps[0]),
        *(_repeat_frame(steps[:count]) for count in counts),
    ]


DEFAULTS = {"m": 0.0, "s": 1.0, "noise": 0.5, "step_size": 0.05}

STEPPER = Stepper(
    Message("One draw, one step"),
    [
        Slider("m", Message("mean m"), -1, 5, step=0.05, value=DEFAULTS["m"]),
        Slider("s", Message("standard deviation s"), 0.1, 2, step=0.05, value=DEFAULTS["s"]),
        Slider("noise", Message("noise ε"), -3, 3, step=0.05, value=DEFAULTS["noise"]),
        Slider(
            "step_size", Message("step size η"), 0.005, 0.6, step=0.005, value=DEFAULTS["step_size"]
        ),
    ],
    frames,
    [
        Preset(Message("The opposite draw"), DEFAULTS | {"noise": -0.5}),
        Preset(Message("Start at the answer"), DEFAULTS | {"m": MEAN, "s": SD}),
        Preset(Message("Steps too short"), DEFAULTS | {"step_size": 0.005}),
        Preset(Message("Steps too long"), DEFAULTS | {"step_size": 0.6}),
    ],
    seconds=2.0,
)
