"""How a column enters the regression, as numbers and in words."""

from collections.abc import Sequence

import numpy as np

from varinf.arrays import Array
from varinf.message import Message
from varinf_live.lab.fitting.specification import Groups
from varinf_live.lab.fitting.terms import Piece
from varinf_live.lab.limits import (
    MAX_COEFFICIENTS,
    MAX_GROUPS,
    MAX_ORDERED,
    Refusal,
    listing,
    option,
)
from varinf_live.lab.parsing import Sheet
from varinf_live.lab.reading.categories import Column
from varinf_live.lab.reading.cells import is_number, key, tidy

Span = tuple[float, float] | dict[float, str]
"""A predictor's least and greatest value, or its categories by their code."""


def code_outcome(
    sheet: Sheet, outcome: Column, rows: Array, family: str, order: Sequence[str]
) -> tuple[Array, list[str], Message]:
    """y for these rows, its categories if they are ordered, and how it was coded."""
    y, name = outcome.values[rows], outcome.name
    values, labels = distinct(outcome, rows)
    if family == "ordinal":
        return _ranked(outcome, rows, order)
    if family == "logistic" or outcome.levels is not None:
        if len(values) > 2:
            raise _not_binary(sheet, outcome, rows)
        ones = y == values[1]
        return (
            ones.astype(float),
            [],
            Message(
                "The outcome {name} is coded 1 for “{one}” ({ones:,} rows) and 0 for “{zero}” "
                "({zeros:,} rows).",
                name=name,
                one=labels[1],
                ones=int(ones.sum()),
                zero=labels[0],
                zeros=int((~ones).sum()),
            ),
        )
    if (
        family in ("poisson", "negative-binomial")
        and (wrong := np.flatnonzero((y < 0) | (y % 1 != 0))).size
    ):
        raise Refusal(
            Message(
                "This regression needs counts, but in {name}, {place} holds {value:g}. "
                "Correct it, or choose a linear regression.",
                name=name,
                place=sheet.place(int(rows[wrong[0]])),
                value=float(y[wrong[0]]),
            )
        )
    return (
        y,
        [],
        Message(
            "The outcome {name} is used as it is, from {low:.10g} to {high:.10g}.",
            name=name,
            low=float(values[0]),
            high=float(values[-1]),
        ),
    )


def code_predictor(column: Column, rows: Array) -> tuple[list[Piece], Span, Message]:
    """The columns of x that a predictor becomes, its values, and how it was coded."""
    x = column.values[rows]
    values, labels = distinct(column, rows)
    if column.levels is None:
        return (
            [Piece(column.name, column.name, x.mean())],
            (values[0], values[-1]),
            Message(
                "{name} is used as a number, from {low:.10g} to {high:.10g}.",
                name=column.name,
                low=float(values[0]),
                high=float(values[-1]),
            ),
        )
    if len(values) > MAX_COEFFICIENTS + 1:
        raise Refusal(
            Message(
                "{name} has {count:,} categories, such as {examples}. That is over the limit of "
                "{limit} coefficients: use the column for groups{how}, or merge some.",
                how=option('formula "y ~ x + (1 | g)"'),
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
    pieces = [
        Piece(column.name, f"{column.name}: {label}", member.mean(), value)
        for label, member, value in zip(labels, members, values, strict=True)
    ]
    return (
        pieces[1:],
        dict(zip(values, labels, strict=True)),
        Message(
            "{name} holds categories, shown with their numbers of rows. The baseline is "
            "{baseline}, and a 0/1 column compares each of these with it: {others}.",
            name=column.name,
            baseline=counted[0],
            others=listing(counted[1:], MAX_COEFFICIENTS),
        ),
    )


def code_groups(column: Column, rows: Array, columns: Sequence[int]) -> tuple[Groups, Message]:
    """Each row's group, with the `columns` of x whose slopes vary, and what was found."""
    distinct(column, rows)
    _, index, sizes = np.unique(column.values[rows], return_inverse=True, return_counts=True)
    if len(sizes) > MAX_GROUPS:
        message = Message(
            "{name} has {count:,} groups, over the limit of {limit:,}. Use fewer groups.",
            name=column.name,
            count=len(sizes),
            limit=MAX_GROUPS,
        )
        raise Refusal(message)
    if len(sizes) > 0.9 * len(rows):
        message = Message(
            "{name} is different in nearly all of the {rows:,} rows that have no missing value, so "
            "it makes no groups. Fill in any merged or empty cells, or choose another column.",
            rows=len(rows),
            name=column.name,
        )
        raise Refusal(message)
    return Groups(column.name, index, len(sizes), columns), Message(
        "{name} makes {count:,} groups, with from {least:,} to {most:,} rows each.",
        name=column.name,
        count=len(sizes),
        least=int(sizes.min()),
        most=int(sizes.max()),
    )


def _ranked(outcome: Column, rows: Array, order: Sequence[str]) -> tuple[Array, list[str], Message]:
    values, index = np.unique(outcome.values[rows], return_inverse=True)
    if len(values) > MAX_ORDERED:
        message = Message(
            "The outcome {name} has {count:,} different values, and an ordinal one may have "
            "{limit}. Choose another outcome or regression.",
            name=outcome.name,
            count=len(values),
            limit=MAX_ORDERED,
        )
        raise Refusal(message)
    labels = [outcome.levels[int(v)] if outcome.levels else f"{v:g}" for v in values]
    wanted = [key(tidy(label)) for label in order]
    if wanted or (len(labels) > 2 and not all(map(is_number, labels))):
        if not {key(label) for label in labels} <= set(wanted):
            message = Message(
                "The outcome {name} has these categories: {labels}. If they have an order, list "
                "them all from the lowest{how}. If not, correct the values so that there are two.",
                name=outcome.name,
                labels=listing(labels, MAX_ORDERED),
                how=option("order"),
            )
            raise Refusal(message, "order")
        places = np.argsort([wanted.index(key(label)) for label in labels])
        index, labels = np.argsort(places)[index], [labels[place] for place in places]
    counted = [
        f"{label} ({count:,})" for label, count in zip(labels, np.bincount(index), strict=True)
    ]
    return (
        index.astype(float),
        labels,
        Message(
            "The outcome {name} is in this order, shown with the numbers of rows: {order}.",
            name=outcome.name,
            order=listing(counted, MAX_ORDERED),
        ),
    )


def distinct(column: Column, rows: Array) -> tuple[Array, list[str]]:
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
