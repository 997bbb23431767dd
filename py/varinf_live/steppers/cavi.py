"""Coordinate ascent on the Normal-Gamma model, one factor at a time, over the exact posterior."""

from collections.abc import Callable

import numpy as np

from varinf.arrays import Array
from varinf.message import Message
from varinf.normal_gamma import (
    Gamma,
    Normal,
    NormalGamma,
    elbo,
    exact_posterior,
    log_evidence,
    update_mean,
    update_precision,
)
from varinf_live.charts import Axis, Chart, Dots, Handle, Line
from varinf_live.stepper import Choice, Frame, Preset, Slider, Stepper, Table, aligned, tex

PRIOR = NormalGamma(mean=1, strength=1, shape=2, rate=0.2)
HALF_STEPS = 8


def contours(
    mean: float, power: float, rate: float, precision: Callable[[Array], Array | float]
) -> tuple[Array, Array]:
    """Where τ^power exp(−rate τ − precision(τ) (μ − mean)² / 2) is e^−½ and e^−2 of its peak.

    Both p and q have this form. Going round by angle gives every curve the same number of points,
    so that it glides from frame to frame.
    """
    angle = np.append(np.linspace(0, 2 * np.pi, 61), np.nan)
    log_ratio = np.linspace(-3, 2, 1001)  # of τ to its mode
    signed_root = np.sign(log_ratio) * np.sqrt(2 * power * (np.expm1(log_ratio) - log_ratio))
    along_tau, along_mu = np.outer([1, 2], np.cos(angle)), np.outer([1, 2], np.sin(angle))
    tau = power / rate * np.exp(np.interp(along_tau.ravel(), signed_root, log_ratio))
    return mean + along_mu.ravel() / np.sqrt(precision(tau)), tau


def _posterior_chart(
    truth: Line, states: list[tuple[Normal, Gamma]], step: int, start: Handle
) -> Chart:
    q_mu, q_tau = states[step]
    so_far = [states[min(index, step)] for index in range(len(states))]
    fit = contours(q_mu.mean, q_tau.shape - 1, q_tau.rate, lambda _: q_mu.precision)
    return Chart(
        Message(
            "Contours of the exact posterior, and of q with means {mu:.2f} and {tau:.1f}.",
            mu=q_mu.mean,
            tau=q_tau.mean,
        ),
        Axis(Message("mean μ (days)"), 0.4, 1.8),
        Axis(Message("precision τ"), 0, 26),
        [
            truth,
            Line([m.mean for m, _ in so_far], [t.mean for _, t in so_far], colour="muted", width=1),
            Line(*fit, colour="q", dashed=True, label=Message("approximation q")),
            Dots([q_mu.mean], [q_tau.mean], colour="q"),
        ],
        [start],
    )


def _gap_chart(gaps: list[float], step: int) -> Chart:
    so_far = np.minimum(np.arange(len(gaps)), step)
    return Chart(
        Message("The gap never grows. It is now {gap:.4f}.", gap=gaps[step]),
        Axis(Message("updates"), -0.3, HALF_STEPS + 0.3),
        Axis(Message("gap: log p(x) − ELBO"), 0.005, 500, log=True),
        [Line(so_far, np.take(gaps, so_far), colour="q"), Dots([step], [gaps[step]], colour="q")],
    )


def _explain_mean(count: int, q_mu: Normal, q_tau: Gamma) -> tuple[str, str]:
    return (
        Message(
            r"Hold $q(\tau)$ and update $q(\mu)$. Its centre comes from the data and the prior "
            r"alone, and its width from $\mathbb{E}_q[\tau]$."
        ),
        aligned(
            f"m &= {tex(q_mu.mean)}",
            r"1/s^2 &= (\lambda_0 + N)\,\mathbb{E}_q[\tau]",
            rf"&= {PRIOR.strength + count:g} \times {tex(q_tau.mean)} = {tex(q_mu.precision, 1)}",
        ),
    )


def _explain_precision(q_tau: Gamma) -> tuple[str, str]:
    return (
        Message(
            r"Hold $q(\mu)$ and update $q(\tau)$. The larger the squared errors that $q(\mu)$ "
            "expects, the lower the precision."
        ),
        aligned(
            r"b &= b_0 + \tfrac12\,\mathbb{E}_q[R(\mu)]",
            f"&= {PRIOR.rate} + {tex(q_tau.rate - PRIOR.rate)}",
            rf"\mathbb{{E}}_q[\tau] &= {q_tau.shape:g} / {tex(q_tau.rate)} = {tex(q_tau.mean)}",
        ),
    )


def frames(mu: float, tau: float, count: int, first: str) -> list[Frame]:
    x = np.random.default_rng(42).normal(1.2, 0.4, count)  # The first ten are the lesson's.
    exact, evidence = exact_posterior(x, PRIOR), log_evidence(x, PRIOR)
    shape = PRIOR.shape + (count + 1) / 2
    q_mu, q_tau = Normal(mu, exact.strength * tau), Gamma(shape, shape / tau)
    states = [(q_mu, q_tau)]
    words: list[tuple[str, str]] = [
        (
            Message(r"A first guess at $q(\mu)\,q(\tau)$. Drag it anywhere, then step on."),
            rf"\mathbb{{E}}_q[\mu] = {tex(mu, 2)}, \quad \mathbb{{E}}_q[\tau] = {tex(tau, 2)}",
        )
    ]
    for step in range(HALF_STEPS):
        if (step % 2 == 0) == (first == "mu"):
            q_mu = update_mean(x, PRIOR, q_tau)
            words.append(_explain_mean(count, q_mu, q_tau))
        else:
            q_tau = update_precision(x, PRIOR, q_mu)
            words.append(_explain_precision(q_tau))
        states.append((q_mu, q_tau))
    gaps = [evidence - elbo(x, PRIOR, *state) for state in states]
    words[-1] = (
        Message(
            "The gap is {gap:.3f}, and will never reach 0. The exact posterior is wider at low "
            "precision than at high, which no product of two factors can copy.",
            gap=gaps[-1],
        ),
        words[-1][1],
    )

    outline = contours(exact.mean, exact.shape - 0.5, exact.rate, lambda t: exact.strength * t)
    truth = Line(*outline, colour="p", label=Message("exact posterior p"))
    start = Handle(mu, tau, x_control="mu", y_control="tau")
    return [
        Frame(
            caption,
            formula,
            [_posterior_chart(truth, states, step, start), _gap_chart(gaps, step)],
            Table(
                [r"$\mathrm{ELBO}(q)$", Message("gap"), r"$\log p(x)$"],
                [[f"${tex(value, 4)}$" for value in (evidence - gaps[step], gaps[step], evidence)]],
            ),
        )
        for step, (caption, formula) in enumerate(words)
    ]


STEPPER = Stepper(
    Message("One factor at a time"),
    [
        Slider("mu", Message("starting mean of μ"), 0.5, 1.7, step=0.01, value=1.45),
        Slider("tau", Message("starting mean of τ"), 0.5, 24, step=0.1, value=13),
        Slider("count", Message("deliveries N"), 1, 40, step=1, value=10),
        Choice(
            "first",
            Message("update first"),
            {"tau": Message("the precision τ"), "mu": Message("the mean μ")},
            value="tau",
        ),
    ],
    frames,
    [
        Preset(Message("Two deliveries"), {"count": 2}),
        Preset(Message("Ten deliveries"), {"count": 10}),
        Preset(Message("Forty deliveries"), {"count": 40}),
    ],
)
