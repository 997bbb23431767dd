"""Which courier had the late order? Whatever q says, the ELBO and the KL keep their sum."""

import numpy as np

from varinf.elbo import elbo, entropy, expectation, log_evidence, posterior
from varinf.kl import kl
from varinf.message import Message
from varinf.shop import couriers_joint
from varinf_live.charts import Area, Axis, Bars, Chart, Dots, Handle, Line
from varinf_live.stepper import Frame, Preset, Slider, Stepper, aligned, tex

JOINT = couriers_joint()
LOG_JOINT = np.log(JOINT)
POSTERIOR = posterior(LOG_JOINT)
LOG_EVIDENCE = float(log_evidence(LOG_JOINT))

FAST = np.linspace(0, 1, 101)
EVERY_Q = np.column_stack([FAST, 1 - FAST])
BOUND = elbo(EVERY_Q, LOG_JOINT)
LANDSCAPE = [
    Area(FAST, np.full_like(FAST, LOG_EVIDENCE), base=BOUND, colour="third", opacity=0.1),
    Line([0, 1], [LOG_EVIDENCE] * 2, colour="p", label=Message("log evidence")),
    Line(FAST, BOUND, colour="q", label=Message("ELBO")),
]


def frames(fast: float) -> list[Frame]:
    q = np.array([fast, 1 - fast])
    energy, spread = float(expectation(q, LOG_JOINT)), float(entropy(q))
    bound, gap = float(elbo(q, LOG_JOINT)), float(kl(q, POSTERIOR))
    a, b = (f"{chance:z.4g}" for chance in q.round(4))

    beliefs = Chart(
        Message("Pairs of bars compare q with the posterior, for the fast and the slow courier."),
        Axis(Message("courier"), 0.4, 2.6, ticks=[(1, Message("fast")), (2, Message("slow"))]),
        Axis(Message("probability"), 0, 1),
        [
            Bars([0.81, 1.81], q, width=0.34, colour="q", label="q"),
            Bars([1.19, 2.19], POSTERIOR, width=0.34, colour="p", label=Message("posterior")),
        ],
    )

    upright = [fast, fast]
    whole = [
        *LANDSCAPE,
        Line(upright, [bound, LOG_EVIDENCE], colour="third", width=5, label=Message("KL")),
    ]
    elbo_parts = [
        Line([0, 1], LOG_JOINT[::-1], colour="muted", dashed=True, label=Message("energy")),
        Line(upright, [energy, bound], colour="fourth", width=5, label=Message("entropy")),
    ]

    def frame(caption: str, formula: str, *, parts: int = 0) -> Frame:
        """`parts` is how many of the ELBO's two parts to draw: the energy, then the entropy."""
        marks = [*whole, *elbo_parts[:parts], *([Dots([fast], [energy])] if parts else [])]
        chart = Chart(
            Message("The ELBO is an arch that touches the flat log evidence at the posterior."),
            Axis(Message("q(fast)"), -0.03, 1.03),
            Axis(Message("nats"), -2.75, -1.55),
            marks,
            [Handle(fast, bound, x_control="fast")],
        )
        return Frame(caption, formula, [chart, beliefs])

    return [
        frame(
            Message("Slide $q$. What the ELBO gains, the KL loses: their sum is the log evidence."),
            aligned(
                r"&\mathrm{ELBO} + \mathrm{KL}",
                rf"&= {tex(bound, 4)} + {tex(gap, 4)}",
                rf"&= {tex(bound + gap, 4)}",
            ),
        ),
        frame(
            Message("The energy is the average of the log joint under $q$: the dashed line."),
            aligned(
                r"&\mathbb{E}_q[\log p(x, z)]",
                rf"&= {a} \log {JOINT[0]:g} + {b} \log {JOINT[1]:g}",
                rf"&= {tex(energy, 4)}",
            ),
            parts=1,
        ),
        frame(
            Message("The entropy rewards doubt. It is largest at one half, and 0 at either end."),
            aligned(
                r"&\mathrm{H}(q)", rf"&= -{a} \log {a} - {b} \log {b}", rf"&= {tex(spread, 4)}"
            ),
            parts=2,
        ),
        frame(
            Message(
                "Energy plus entropy is the ELBO. Neither needed the evidence or the posterior."
            ),
            aligned(
                r"&\mathrm{ELBO}(q)",
                rf"&= {tex(energy, 4)} + {tex(spread, 4)}",
                rf"&= {tex(bound, 4)}",
            ),
            parts=2,
        ),
        frame(
            Message("The KL from $q$ to the posterior is exactly the gap up to the log evidence."),
            aligned(
                r"&\mathrm{KL}(q \,\|\, p(z \mid x))",
                rf"&= {a} \log \tfrac{{{a}}}{{{tex(POSTERIOR[0], 4)}}}"
                rf" + {b} \log \tfrac{{{b}}}{{{tex(POSTERIOR[1], 4)}}}",
                rf"&= {tex(gap, 4)}",
            ),
            parts=2,
        ),
    ]


STEPPER = Stepper(
    Message("Two parts with a fixed sum"),
    [Slider("fast", Message("q(fast)"), 0, 1, step=0.001, value=0.85)],
    frames,
    presets=[
        Preset(Message("Even odds"), {"fast": 0.5}),
        Preset(Message("The prior"), {"fast": 0.7}),
        Preset(Message("Sure it was the slow one"), {"fast": 0.0}),
        Preset(Message("The posterior"), {"fast": round(float(POSTERIOR[0]), 3)}),
    ],
    seconds=3.0,
)
