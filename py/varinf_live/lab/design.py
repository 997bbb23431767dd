"""From a table and the reader's choices to a regression, with an account of every row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varinf.arrays import Array
from varinf.message import Message
from varinf.model import Model
from varinf.regression import FAMILIES, Priors, Regression
from varinf_live.lab.fitting.coding import code_outcome, code_predictor, suggested_family
from varinf_live.lab.fitting.requirements import cautions, require_independent, require_near_zero
from varinf_live.lab.limits import MAX_COEFFICIENTS, SAMPLER_ROWS, Refusal, listing
from varinf_live.lab.parsing import Sheet
from varinf_live.lab.reading.columns import Column, read_column
from varinf_live.lab.reading.missing_codes import code_cautions

NARROWEST_PRIOR, WIDEST_PRIOR = 0.01, 100


@dataclass(frozen=True)
class Choices:
    """What to fit. An empty `family` or `decimal` is worked out from the table."""

    outcome: str
    predictors: Sequence[str]
    family: str = ""
    categorical: Sequence[str] = ()
    decimal: str = ""
    centre: bool = False
    intercept_prior: float = Priors.intercept
    slope_prior: float = Priors.slope
    noise_prior: float = Priors.noise
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Design:
    """A regression that is ready to fit. `names` labels its parameters."""

    choices: Choices
    outcome: str
    regression: Regression
    names: list[str]
    suggested: str
    notes: list[Message]
    cautions: list[Message]

    @property
    def subsampled(self) -> bool:
        """Whether the sampler needs fewer rows. A linear model costs the same for any number."""
        return self.regression.family != "linear" and len(self.regression.y) > SAMPLER_ROWS

    def model(self, subsample: bool = False) -> Model:
        """The posterior given every row, or given the comparison's subsample."""
        regression = self.regression
        if subsample:
            regression = regression.subsample(SAMPLER_ROWS, self.choices.seed)
        return regression.model(self.names, self.choices.centre)


def prepare(sheet: Sheet, choices: Choices) -> Design:
    """Code the chosen columns, leaving out the rows in which any of them is missing.

    Raises:
        Refusal: If a column is ambiguous or cannot be fitted.
    """
    priors = _priors(choices)
    outcome, *predictors = columns = _columns(sheet, choices)
    rows = np.flatnonzero(~np.any([np.isnan(column.values) for column in columns], axis=0))
    _require_rows(len(rows), len(predictors), columns)
    _require_no_total(sheet, columns)
    suggested = suggested_family(outcome, rows)
    family = choices.family or suggested
    y, outcome_note = code_outcome(sheet, outcome, rows, family)
    coded = [code_predictor(column, rows) for column in predictors]
    terms = [name for parts, _ in coded for name, _ in parts]
    _require_few(len(terms))
    _require_rows(len(rows), len(terms), columns)
    x = np.column_stack([values for parts, _ in coded for _, values in parts]).astype(float)
    require_independent(x, terms, y if family == "linear" else None, outcome.name)
    if not choices.centre:
        require_near_zero(x, terms)
    regression = Regression(family, x, y, priors)

    notes = [*_row_notes(sheet, columns, len(rows)), outcome_note, *(note for _, note in coded)]
    notes += [note for column in columns for note in column.notes]
    names: list[str] = []
    for name in ["(intercept)", *terms, *["(noise sd)"] * (family == "linear")]:
        while name in names:
            name += "′"
        names.append(name)
    warnings = [each for column in columns for each in code_cautions(sheet, column, rows)]
    warnings += cautions(regression, terms)
    return Design(choices, outcome.name, regression, names, suggested, notes, warnings)


def _priors(choices: Choices) -> Priors:
    widths = (choices.intercept_prior, choices.slope_prior, choices.noise_prior)
    if not all(w is not None and NARROWEST_PRIOR <= w <= WIDEST_PRIOR for w in widths):
        raise Refusal(
            Message(
                "Each prior's width must be a number from {low} to {high}.",
                low=NARROWEST_PRIOR,
                high=WIDEST_PRIOR,
            )
        )
    return Priors(*widths)


def _columns(sheet: Sheet, choices: Choices) -> list[Column]:
    """The outcome, and then the predictors."""
    if choices.family not in ("", *FAMILIES) or choices.decimal not in ("", "point", "comma"):
        raise ValueError(f"Unknown family or decimal mark in {choices}.")
    names = [sheet.find(name) for name in (choices.outcome, *choices.predictors)]
    if len(names) < 2:
        raise Refusal(Message("Choose at least one predictor."))
    _require_few(len(names) - 1)
    if twice := [name for name in names if names.count(name) > 1]:
        message = Message(
            "{name} is chosen twice. Use each column once, as the outcome or as a predictor.",
            name=twice[0],
        )
        raise Refusal(message)
    categorical = {sheet.find(name) for name in choices.categorical}
    return [read_column(sheet, name, choices.decimal, name in categorical) for name in names]


def _require_few(coefficients: int) -> None:
    if coefficients > MAX_COEFFICIENTS:
        raise Refusal(
            Message(
                "These predictors need {count} coefficients, over the limit of {limit}. Choose "
                "fewer predictors, or merge categories.",
                count=coefficients,
                limit=MAX_COEFFICIENTS,
            )
        )


def _require_rows(rows: int, coefficients: int, columns: Sequence[Column]) -> None:
    for column in columns:
        if np.isnan(column.values).all():
            raise Refusal(Message("{name} has no values. Choose another column.", name=column.name))
    if rows < coefficients + 3:
        raise Refusal(
            Message(
                "Too few rows have a value in every chosen column: {rows}, where this model needs "
                "at least {least}. Add rows, or choose fewer predictors.",
                rows=rows,
                least=coefficients + 3,
            )
        )


def _require_no_total(sheet: Sheet, columns: Sequence[Column]) -> None:
    """A last row of sums may have no label, or one in a language that the lab does not know."""

    def ends_in_sum(values: Array) -> bool:
        total = np.nansum(values[:-1])
        return bool(np.sum(np.abs(values) > 0) > 5 and abs(values[-1] - total) < 1e-4 * abs(total))

    numbers = [column.values for column in columns if column.levels is None]
    if numbers and all(map(ends_in_sum, numbers)):
        raise Refusal(
            Message(
                "The last row, {place}, is the sum of the rows above it. Delete it.",
                place=sheet.place(len(sheet.lines) - 1),
            )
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
                rows=listing(missing + 1, 20),
            )
            notes.append(note)
    if sheet.summaries:
        lines = listing(sheet.summaries)
        notes.append(Message("Lines left out as totals or averages: {lines}.", lines=lines))
    if sheet.remarks:
        lines = listing(sheet.remarks)
        notes.append(Message("Lines left out as notes or repeated headers: {lines}.", lines=lines))
    return notes
