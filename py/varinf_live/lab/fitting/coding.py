"""How a column enters the regression, as numbers and in words."""

import numpy as np

from varinf.arrays import Array
from varinf.message import Message
from varinf_live.lab.limits import MAX_COEFFICIENTS, Refusal, listing
from varinf_live.lab.parsing import Sheet
from varinf_live.lab.reading.columns import Column


def suggested_family(outcome: Column, rows: Array) -> str:
    """Logistic for two values, Poisson for whole numbers that come near 0, or else linear."""
    values = np.unique(outcome.values[rows])
    if outcome.levels is not None or len(values) == 2:
        return "logistic"
    return "poisson" if 0 <= values[0] <= 5 and not np.any(values % 1) else "linear"


def code_outcome(sheet: Sheet, outcome: Column, rows: Array, family: str) -> tuple[Array, Message]:
    """y for the rows with these indices, and how it was coded."""
    y, name = outcome.values[rows], outcome.name
    values, labels = _distinct(outcome, rows)
    if family == "logistic" or outcome.levels is not None:
        if len(values) > 2:
            raise _not_binary(sheet, outcome, rows)
        ones = y == values[1]
        return ones.astype(float), Message(
            "The outcome {name} is coded 1 for “{one}” ({ones:,} rows) and 0 for “{zero}” "
            "({zeros:,} rows).",
            name=name,
            one=labels[1],
            ones=int(ones.sum()),
            zero=labels[0],
            zeros=int((~ones).sum()),
        )
    if family == "poisson" and (wrong := np.flatnonzero((y < 0) | (y % 1 != 0))).size:
        raise Refusal(
            Message(
                "A Poisson regression needs counts, but in {name}, {place} holds {value:g}. "
                "Correct it, or choose a linear regression.",
                name=name,
                place=sheet.place(int(rows[wrong[0]])),
                value=float(y[wrong[0]]),
            )
        )
    return y, Message(
        "The outcome {name} is used as it is, from {low:.10g} to {high:.10g}.",
        name=name,
        low=float(values[0]),
        high=float(values[-1]),
    )


def code_predictor(column: Column, rows: Array) -> tuple[list[tuple[str, Array]], Message]:
    """The named columns of x that a predictor becomes, and how it was coded."""
    x = column.values[rows]
    values, labels = _distinct(column, rows)
    if column.levels is None:
        return [(column.name, x)], Message(
            "{name} is used as a number, from {low:.10g} to {high:.10g}.",
            name=column.name,
            low=float(values[0]),
            high=float(values[-1]),
        )
    if len(values) > MAX_COEFFICIENTS + 1:
        raise Refusal(
            Message(
                "{name} has {count:,} categories, such as {examples}. That is over the limit of "
                "{limit} coefficients: merge some, or leave the column out.",
                name=column.name,
                count=len(values),
                examples=listing(labels, 3),
                limit=MAX_COEFFICIENTS,
            )
        )
    if len(values) > max(len(rows) / 2, 8):
        raise Refusal(
            Message(
                "{name} has a different label in most rows, such as {examples}, so nothing can be "
                "learnt from it. Leave it out or, if they are numbers, write them plainly.",
                name=column.name,
                examples=listing(labels, 3),
            )
        )
    members = [x == value for value in values]
    counted = [f"{label} ({m.sum():,})" for label, m in zip(labels, members, strict=True)]
    terms = [(f"{column.name}: {label}", m) for label, m in zip(labels, members, strict=True)]
    return terms[1:], Message(
        "{name} holds categories, shown with their numbers of rows. The baseline is {baseline}, "
        "and a 0/1 column compares each of these with it: {others}.",
        name=column.name,
        baseline=counted[0],
        others=listing(counted[1:], MAX_COEFFICIENTS),
    )


def _distinct(column: Column, rows: Array) -> tuple[Array, list[str]]:
    """The column's values in order, and labels: of all its categories, or its first numbers."""
    values, levels = np.unique(column.values[rows]), column.levels
    labels = [levels[int(v)] for v in values] if levels else [f"{v:g}" for v in values[:2]]
    if len(values) == 1:
        raise Refusal(
            Message(
                "{name} is constant: it is “{value}” in every row that is used, so nothing can be "
                "learnt from it. Choose another column.",
                name=column.name,
                value=labels[0],
            )
        )
    return values, labels


def _not_binary(sheet: Sheet, outcome: Column, rows: Array) -> Refusal:
    values, first, counts = np.unique(outcome.values[rows], return_index=True, return_counts=True)
    rarest = np.argmin(counts)
    return Refusal(
        Message(
            "The outcome {name} has {count:,} different values, such as “{value}” in {place}. An "
            "outcome in words, or one for a logistic regression, must have two. Correct the "
            "values, or choose another outcome or model.",
            name=outcome.name,
            count=len(values),
            value=outcome.levels[int(values[rarest])] if outcome.levels else f"{values[rarest]:g}",
            place=sheet.place(int(rows[first[rarest]])),
        )
    )
