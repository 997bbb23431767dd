"""What a design's model means, and its priors in the table's units."""

from varinf.message import Message
from varinf.output.table import number
from varinf_live.lab.design import Design


def model_notes(design: Design) -> list[Message]:
    """What the reported numbers mean."""
    spec, name = design.specification, design.choices.outcome
    notes = [
        {
            "linear": Message(
                "Linear regression: a slope is the change in {name} for one unit of its predictor.",
                name=name,
            ),
            "student-t": Message(
                "Student t regression: a slope is the change in {name} for one unit of its "
                "predictor. With few degrees of freedom, extreme values get little weight.",
                name=name,
            ),
            "logistic": Message(
                "Logistic regression: a slope is the change in the log odds of {name} for one unit "
                "of its predictor.",
                name=name,
            ),
            "ordinal": Message(
                "Ordinal regression: a slope is the change in the log odds of a higher {name} for "
                "one unit of its predictor. Cuts between the categories stand for the intercept.",
                name=name,
            ),
            "poisson": Message(
                "Poisson regression: a slope is the change in the log of the mean of {name} for "
                "one unit of its predictor.",
                name=name,
            ),
            "negative-binomial": Message(
                "Negative binomial regression: a slope is the change in the log of the mean of "
                "{name} for one unit of its predictor. The extra variation is the sd beyond a "
                "Poisson's, as a share of the mean.",
                name=name,
            ),
        }[spec.family],
        Message("The intercept is taken with every predictor at its average.")
        if spec.centre
        else Message("The intercept is taken with every predictor at 0 or its baseline."),
    ]
    if design.choices.interactions:
        at_average = Message(
            "In an interaction, a predictor's own slope is at its partner's average or baseline."
        )
        at_zero = Message(
            "In an interaction, a predictor's own slope is at its partner's 0 or baseline."
        )
        notes.append(at_average if spec.centre else at_zero)
    if any(groups.columns for groups in spec.groups):
        notes.append(
            Message("Groups' intercepts are compared with every predictor at its average.")
        )
    return notes


def priors(design: Design) -> list[Message]:
    """Each prior in the data's own units."""
    spec, base, names = design.specification, design.specification.base, design.names
    notes = [
        Message(
            "Each cut, with every predictor at its average: normal, mean 0, sd {sd}",
            sd=number(2 * base.prior_sd[0]),
        )
        if spec.categories
        else Message(
            "{name}, with every predictor at its average: normal, mean {mean}, sd {sd}",
            name=names[0],
            mean=number(base.prior_mean[0]),
            sd=number(base.prior_sd[0]),
        )
    ]
    for name, sd in zip(names[spec.coefficients], base.prior_sd[1:] / base.x_step, strict=True):
        notes.append(Message("{name}: normal, mean 0, sd {sd}", name=name, sd=number(sd)))
    rest = iter(names[spec.coefficients.stop :])

    def exponential(mean: float) -> Message:
        return Message("{name}: exponential, mean {mean}", name=next(rest), mean=number(mean))

    if base.family == "linear" or spec.family == "negative-binomial":
        notes.append(exponential(base.noise_mean if base.family == "linear" else 1))
    if spec.family == "student-t":
        notes.append(Message("{name}: gamma, shape 2, mean 20", name=next(rest)))
    for groups in spec.groups:
        notes += map(exponential, spec.sd_means(groups))
        pairs = range(len(groups.columns) * (len(groups.columns) + 1) // 2)
        notes += [Message("{name}: LKJ, shape 2", name=next(rest)) for _ in pairs]
    return notes
