"""The best mean-field fit to a Gaussian with unit sds and correlation ρ, from several sides."""

import numpy as np

from varinf.arrays import Array
from varinf.densities import normal_log_density
from varinf.mean_field import covariance_gap, mean_field_sd
from varinf.message import Message
from varinf_live.charts import Area, Axis, Chart, Handle, Line
from varinf_live.ellipse import ellipse
from varinf_live.stepper import Frame, Preset, Slider, Stepper, Table, tex

REACH = 3.2


def _densities(label: str, p_sd: float, q_sd: float) -> Chart:
    # Each curve has points on its own scale, so the narrowest is as smooth as the widest.
    steps = np.concatenate([[-40], np.linspace(-4, 4, 81), [40]])
    p_z, q_z = (np.clip(sd * steps, -REACH, REACH) for sd in (p_sd, q_sd))
    p, q = np.exp(normal_log_density(p_z, 0, p_sd)), np.exp(normal_log_density(q_z, 0, q_sd))
    return Chart(
        Message("Two bell curves: p has sd {p:.2f} and q has sd {q:.2f}.", p=p_sd, q=q_sd),
        Axis(label, -REACH, REACH),
        Axis(Message("density"), 0, max(1.0, 1.08 * p.max(), 1.08 * q.max())),
        [Area(p_z, p, colour="p"), Line(p_z, p, colour="p"), Line(q_z, q, colour="q", dashed=True)],
    )


def frames(rho: float) -> list[Frame]:
    target = np.array([[1, rho], [rho, 1]])
    s = float(mean_field_sd(target)[0])
    mean_field, narrow_sd = s**2 * np.eye(2), float(np.sqrt(1 - abs(rho)))
    truth = Line(*ellipse([0, 0], target), colour="p", label=Message("target p"))
    # The rightmost point of the two-sd ellipse is (2, 2ρ).
    handle = Handle(2, 2 * rho, y_control="rho", y_scale=2, colour="p")

    def frame(
        caption: str, formula: str, q: Array, slope: float, label: str, p_sd: float, q_sd: float
    ) -> Frame:
        ends = 4 * np.array([-REACH, REACH])  # Equal scales widen an axis.
        plane = Chart(
            Message("The ellipses of p and q, when the correlation is {rho:.2f}.", rho=rho),
            Axis("z₁", -REACH, REACH),
            Axis("z₂", -REACH, REACH),
            [
                Line(ends, slope * ends, colour="muted", width=1),
                truth,
                Line(
                    *ellipse([0, 0], q), colour="q", dashed=True, label=Message("approximation q")
                ),
            ],
            [handle],
            equal_scale=True,
        )
        table = Table(
            [Message("sd under $p$"), Message("sd under $q$"), r"$\mathrm{KL}(q \,\|\, p)$"],
            [[f"${tex(value)}$" for value in (p_sd, q_sd, covariance_gap(q, target))]],
        )
        return Frame(caption, formula, [plane, _densities(label, p_sd, q_sd)], table)

    return [
        frame(
            Message(
                "The best mean-field $q$ has the right centre, but it cannot tilt. "
                "Its sd, $s$, is {share:.0%} of the true one.",
                share=s,
            ),
            rf"s = \sqrt{{1 - \rho^2}} = \sqrt{{1 - {tex(rho**2, 4)}}} = {tex(s)}",
            mean_field,
            0,
            "z₁",
            1,
            s,
        ),
        frame(
            Message(
                "Slice $p$ along the grey line, where $z_2$ is held at 0. "
                "That slice is exactly what $q$ has fitted."
            ),
            rf"\mathrm{{sd}}(z_1 \mid z_2) = \sqrt{{1 - \rho^2}} = {tex(s)}",
            mean_field,
            0,
            Message("z₁, given z₂ = 0"),
            s,
            s,
        ),
        frame(
            Message(
                "Now measure along the grey diagonal. With any correlation at all, "
                "$q$ sticks out of $p$ there: it is too wide."
            ),
            rf"\frac{{s}}{{\sqrt{{1 - |\rho|}}}} = \sqrt{{1 + |\rho|}} = {tex(s / narrow_sd)}",
            mean_field,
            -1 if rho >= 0 else 1,
            Message("distance along the diagonal"),
            narrow_sd,
            s,
        ),
        frame(
            Message(
                "This mean-field $q$ has both sds right. With any correlation, "
                "VI passes it over: it puts mass where $p$ has little, which raises the KL."
            ),
            rf"\mathrm{{KL}} = {tex(covariance_gap(np.eye(2), target))}"
            rf" \ge {tex(covariance_gap(mean_field, target))}",
            np.eye(2),
            0,
            "z₁",
            1,
            1,
        ),
        frame(
            Message(
                "One more parameter lets $q$ tilt, and it is then called full rank. "
                "This target is Gaussian, so the fit is exact."
            ),
            r"\mathrm{KL}(q \,\|\, p) = 0",
            target,
            0,
            "z₁",
            1,
            1,
        ),
    ]


STEPPER = Stepper(
    Message("What mean field keeps"),
    [Slider("rho", Message("correlation ρ"), -0.99, 0.99, step=0.01, value=0.9)],
    frames,
    [
        Preset(Message("No correlation"), {"rho": 0.0}),
        Preset(Message("Moderate"), {"rho": 0.5}),
        Preset(Message("Extreme"), {"rho": 0.99}),
    ],
    seconds=3.5,
)
