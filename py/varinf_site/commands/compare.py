"""`varinf compare`: the lab on the command line."""

import io
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from varinf_site.commands.formula import choices_of
from varinf_site.problems import Problem


class Family(StrEnum):
    linear = "linear"
    student_t = "student-t"
    logistic = "logistic"
    ordinal = "ordinal"
    poisson = "poisson"
    negative_binomial = "negative-binomial"


class Decimal(StrEnum):
    point = "point"
    comma = "comma"


class LetterCase(StrEnum):
    same = "same"
    different = "different"


def compare(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV, TSV or .xlsx file.")],
    outcome: Annotated[str, typer.Option(help="The column to predict.")] = "",
    predictors: Annotated[
        list[str] | None, typer.Option(metavar="A B …", help="The columns to predict it from.")
    ] = None,
    # An option takes one word, so the names after the first arrive as arguments.
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="NAME")] = None,
    formula: Annotated[
        str, typer.Option(help='In place of those two, as in "y ~ x*z + (1 + x | g)".')
    ] = "",
    family: Annotated[
        Family | None, typer.Option(case_sensitive=False, help="Default: suggested by the data.")
    ] = None,
    order: Annotated[
        list[str] | None,
        typer.Option(help="An ordinal outcome's categories, lowest first. Repeat."),
    ] = None,
    categorical: Annotated[
        list[str] | None, typer.Option(help="A column whose numbers are labels. Repeat for more.")
    ] = None,
    centre: Annotated[
        bool, typer.Option("--centre", help="Take the intercept at the predictors' averages.")
    ] = False,
    intercept_prior: Annotated[float, typer.Option(help="Width of the intercept's prior.")] = 2.5,
    slope_prior: Annotated[float, typer.Option(help="Width of each slope's prior.")] = 2.5,
    noise_prior: Annotated[float, typer.Option(help="Mean of the noise sd's prior.")] = 1.0,
    group_prior: Annotated[float, typer.Option(help="Mean of the prior for groups' sds.")] = 1.0,
    sheet: Annotated[str, typer.Option(help="Of a workbook. Default: its first table.")] = "",
    separator: Annotated[str, typer.Option(help="One character, or tab. Default: guessed.")] = "",
    header: Annotated[int, typer.Option(min=0, help="The line that names the columns.")] = 0,
    missing: Annotated[
        list[str] | None, typer.Option(help="A further mark for a missing value. Repeat for more.")
    ] = None,
    not_missing: Annotated[
        list[str] | None, typer.Option(help="A usual mark, such as NA, that is a value here.")
    ] = None,
    leave_out: Annotated[
        list[int] | None, typer.Option(help="A line to leave out. Repeat.")
    ] = None,
    keep: Annotated[list[int] | None, typer.Option(help="A line to bring back. Repeat.")] = None,
    letter_case: Annotated[
        LetterCase | None, typer.Option(help="For categories that differ in nothing else.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="Such as windows-1252. Default: guessed.")] = "",
    decimal: Annotated[Decimal | None, typer.Option(help="Default: found from the table.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Fixes every random draw.")] = 0,
    csv: Annotated[Path | None, typer.Option(help="Also save the estimates here.")] = None,
) -> None:
    """Fit a regression to a table by VI and by NUTS, and judge both VI and the model."""
    from varinf.output.progress import reporter
    from varinf_live.lab.design import Choices, prepare
    from varinf_live.lab.fitting.analysis import analyse
    from varinf_live.lab.limits import Refusal, require_size
    from varinf_live.lab.parsing import read
    from varinf_live.lab.reading.preview import reading
    from varinf_live.lab.reporting.export import results_csv
    from varinf_live.lab.reporting.printing import as_text

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Names may be in any script.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if bool(formula) == bool(outcome) or bool(outcome) != bool(predictors) or (formula and more):
        raise Problem("Give either --outcome with --predictors, or --formula in quotes.")
    terms: dict[str, Any] = {"outcome": outcome, "predictors": [*(predictors or []), *(more or [])]}
    terms = choices_of(formula) if formula else terms
    terms["categorical"] = [*terms.get("categorical", []), *(categorical or [])]
    choices = Choices(
        **terms,
        order=order or [],
        letter_case=letter_case.value if letter_case else "",
        group_prior=group_prior,
        family=family.value if family else "",
        decimal=decimal.value if decimal else "",
        centre=centre,
        intercept_prior=intercept_prior,
        slope_prior=slope_prior,
        noise_prior=noise_prior,
        seed=seed,
    )
    try:
        if csv and csv.exists() and csv.samefile(file):
            raise Problem(f"{csv}: --csv would overwrite the table. Give it another name.")
        require_size(file.stat().st_size)
        table = read(
            file.read_bytes(),
            encoding,
            sheet=sheet,
            separator="\t" if separator in ("tab", r"\t") else separator,
            header=header,
            missing=missing or [],
            not_missing=not_missing or [],
            leave_out=leave_out or [],
            keep=keep or [],
        )
        design = prepare(table, choices)
        print(*reading(table), file=sys.stderr)
        *_, analysis = analyse(design, reporter(True) if sys.stderr.isatty() else _Stages())
        print(as_text(analysis))
        if csv:
            csv.write_text(results_csv(analysis), encoding="utf-8", newline="")
    except Refusal as refusal:
        raise Problem(f"{file}: {refusal}") from refusal
    except BrokenPipeError:
        raise  # Typer ends quietly when the reader of the output has gone.
    except OSError as error:
        raise Problem(f"{error.filename}: {error.strerror}.") from error


class _Stages:
    """Progress for a log file: one line as each stage starts."""

    stage = ""

    def __call__(self, stage: str, fraction: float) -> None:
        if stage != self.stage:
            self.stage = stage
            print(f"{stage} …", file=sys.stderr, flush=True)
