"""From a table and the reader's choices to a regression, with an account of every row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from varinf.arrays import Array
from varinf.message import Message
from varinf.model import Model
from varinf.regression import Regression
from varinf_live.lab.choices import Choices
from varinf_live.lab.fitting import requirements
from varinf_live.lab.fitting.coding import Span, code_groups, code_outcome, code_predictor, distinct
from varinf_live.lab.fitting.family import FAMILIES, suggested_family
from varinf_live.lab.fitting.specification import BASE, Specification
from varinf_live.lab.fitting.terms import Terms
from varinf_live.lab.limits import SAMPLER_ROWS, Refusal, listing, option
from varinf_live.lab.parsing import Sheet
from varinf_live.lab.reading.categories import Column
from varinf_live.lab.reading.columns import read_column
from varinf_live.lab.reading.missing_codes import code_cautions
from varinf_live.lab.reading.preview import left_out_notes

__all__ = ["Choices", "Design", "prepare"]


@dataclass(frozen=True, eq=False)
class Design:
    """A regression that is ready to fit.

    Attributes:
        choices: As the reader made them, with the table's own spelling of each name.
        rows: The index in the sheet of each row that is used.
        spans: For each predictor, its least and greatest value, or its categories by their code.
        marks: The marks for a missing value that dropped rows from a column of words.
    """

    sheet: Sheet
    choices: Choices
    specification: Specification
    rows: Array
    spans: dict[str, Span]
    suggested: str
    notes: list[Message]
    cautions: list[Message]
    marks: list[str]

    @property
    def names(self) -> list[str]:
        """A label for each reported number."""
        return self.specification.names

    @property
    def subsampled(self) -> bool:
        """Whether the sampler needs fewer rows. A linear model costs the same for any number."""
        spec = self.specification
        is_cheap = spec.is_plain and spec.family == "linear"
        return len(self.rows) > SAMPLER_ROWS and not (is_cheap or spec.groups)

    def model(self, subsample: bool = False) -> Model:
        """The posterior given every row, or given the comparison's subsample."""
        spec, seed = self.specification, self.choices.seed
        if spec.is_plain:
            base = spec.base.subsample(SAMPLER_ROWS, seed) if subsample else spec.base
            return base.model(self.names, spec.centre)
        from varinf.inference.locating import well_centred

        rows = spec.base.sampled_rows(SAMPLER_ROWS, seed) if subsample else slice(None)
        model, _ = well_centred(spec.function_model(rows), np.random.default_rng(seed))
        return spec.showing(model)


def prepare(sheet: Sheet, choices: Choices) -> Design:
    """Code the chosen columns, leaving out the rows in which any of them is missing.

    Raises:
        Refusal: If a column is ambiguous or cannot be fitted.
    """
    priors, choices = choices.priors, _resolved(sheet, choices)
    labels = {*choices.categorical, *choices.groups}
    columns = {
        name: read_column(sheet, name, choices.decimal, name in labels, choices.letter_case)
        for name in (choices.outcome, *choices.predictors, *choices.groups)
    }
    rows = np.flatnonzero(~np.any([np.isnan(each.values) for each in columns.values()], axis=0))
    requirements.require_rows(len(rows), len(choices.predictors), columns.values())
    coded = {name: code_predictor(columns[name], rows) for name in choices.predictors}
    pieces = {name: each for name, (each, _, _) in coded.items()}
    requirements.require_few(pieces, choices.interactions)
    terms = Terms.of(pieces, choices.interactions)
    requirements.require_rows(len(rows), len(terms.products), ())
    grouped = [
        code_groups(columns[name], rows, terms.columns_of(slopes))
        for name, slopes in choices.groups.items()
    ]
    groups = [each for each, _ in grouped]
    requirements.require_few_groups(groups, len(rows))

    notes = _row_notes(sheet, list(columns.values()), len(rows))
    warnings = [each for column in columns.values() for each in code_cautions(sheet, column, rows)]
    spelling = [note for column in columns.values() for note in column.notes]
    marks = sorted({mark for column in columns.values() for mark in column.marks})
    outcome = columns[choices.outcome]
    x = terms.matrix({name: columns.pop(name).values[rows] for name in pieces}, len(rows))
    distinct(outcome, rows)
    requirements.require_independent(x, terms.labels, None, outcome.name)
    suggested = suggested_family(outcome, outcome.values[rows], x)
    family = choices.family or suggested
    y, categories, outcome_note = code_outcome(sheet, outcome, rows, family, choices.order)
    if (base_family := BASE.get(family, family)) == "linear":
        requirements.require_independent(x, terms.labels, y, outcome.name)
    if not choices.centre:
        requirements.require_near_zero(x, terms.labels)
    base = Regression(base_family, x, 1.0 * (y > 0) if categories else y, priors)
    spec = Specification(family, base, y, terms, groups, categories, priors, choices.centre)

    notes += [outcome_note, *(note for _, _, note in coded.values())]
    notes += [note for _, note in grouped] + spelling
    warnings += requirements.cautions(spec)
    spans = {name: span for name, (_, span, _) in coded.items()}
    return Design(sheet, choices, spec, rows, spans, suggested, notes, warnings, marks)


def _resolved(sheet: Sheet, choices: Choices) -> Choices:
    """With each name as the table spells it."""
    known = (choices.family, ("", *FAMILIES)), (choices.decimal, ("", "point", "comma"))
    if any(
        value not in allowed
        for value, allowed in (*known, (choices.letter_case, ("", "same", "different")))
    ):
        raise ValueError(f"Unknown family, decimal mark or letter case in {choices}.")

    def found(names: Sequence[str]) -> list[str]:
        return [sheet.find(name) for name in names]

    outcome, predictors = sheet.find(choices.outcome), found(choices.predictors)
    groups = {sheet.find(name): found(slopes) for name, slopes in choices.groups.items()}
    if not (predictors or groups):
        raise Refusal(Message("Choose at least one predictor."))
    requirements.require_few(dict.fromkeys(predictors, (None,)), ())
    names = [outcome, *predictors, *groups]
    if twice := [name for name in names if names.count(name) > 1]:
        message = Message(
            "{name} is chosen twice. Use each column once: as the outcome, as a predictor, or for "
            "groups.",
            name=twice[0],
        )
        raise Refusal(message)
    products = {frozenset(each): each for each in map(found, choices.interactions)}
    for needed in [*products.values(), *([name] for slopes in groups.values() for name in slopes)]:
        smaller = (part for size in range(2, len(needed)) for part in combinations(needed, size))
        lacking = [name for name in needed if name not in predictors]
        lacking += [" × ".join(part) for part in smaller if frozenset(part) not in products]
        if lacking:
            message = Message(
                "An interaction or a varying slope needs {name} in the model too. Add it.",
                name=lacking[0],
            )
            raise Refusal(message)
    interactions = [list(dict.fromkeys(each)) for names, each in products.items() if len(names) > 1]
    return replace(
        choices,
        outcome=outcome,
        predictors=predictors,
        categorical=found(choices.categorical),
        interactions=interactions,
        groups=groups,
    )


def _row_notes(sheet: Sheet, columns: Sequence[Column], used: int) -> list[Message]:
    total = len(sheet.lines)
    notes = [
        Message(
            "Rows used: {used:,} of {total:,}. Rows dropped: {dropped:,}.",
            used=used,
            total=total,
            dropped=total - used,
        )
    ]
    for column in columns:
        if (missing := np.flatnonzero(np.isnan(column.values))).size:
            note = Message(
                "Dropped because {name} is missing ({count:,}), where row 1 is the first "
                "below the header: rows {rows}.",
                name=column.name,
                count=len(missing),
                rows=listing(missing[:21] + 1, 20),
            )
            notes.append(note)
        notes += [
            Message(
                "In {name}, “{mark}” is taken as missing. If it is a category, keep it{how}.",
                name=column.name,
                mark=mark,
                how=option(f"not-missing {mark}"),
            )
            for mark in column.marks
        ]
    return notes + left_out_notes(sheet)
