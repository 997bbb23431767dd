"""`varinf compare`: the lab on the command line."""

import io
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from varinf_site.problems import Problem


class Family(StrEnum):
    linear = "linear"
    logistic = "logistic"
    poisson = "poisson"


class Decimal(StrEnum):
    point = "point"
    comma = "comma"


def compare(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV or TSV file with a header.")],
    outcome: Annotated[str, typer.Option(help="The column to predict.")],
    predictors: Annotated[
        list[str], typer.Option(metavar="A B …", help="The columns to predict it from.")
    ],
    # An option takes one word, so the names after the first arrive as arguments.
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="NAME")] = None,
    family: Annotated[
        Family | None, typer.Option(case_sensitive=False, help="Default: suggested by the outcome.")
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
    encoding: Annotated[str, typer.Option(help="Such as windows-1252. Default: guessed.")] = "",
    decimal: Annotated[Decimal | None, typer.Option(help="Default: found from the table.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Fixes every random draw.")] = 0,
    csv: Annotated[Path | None, typer.Option(help="Also save the estimates here.")] = None,
) -> None:
    """Fit a regression to a table by VI and by NUTS, and say whether VI can be trusted."""
    from varinf.output.progress import reporter
    from varinf_live.lab.design import Choices, prepare
    from varinf_live.lab.fitting.analysis import analyse
    from varinf_live.lab.limits import Refusal, require_size
    from varinf_live.lab.parsing import read
    from varinf_live.lab.reporting.export import results_csv
    from varinf_live.lab.reporting.printing import as_text
    from varinf_live.lab.reporting.report import reading

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Names may be in any script.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    choices = Choices(
        outcome=outcome,
        predictors=[*predictors, *(more or [])],
        family=family.value if family else "",
        categorical=categorical or [],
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
        sheet = read(file.read_bytes(), encoding)
        design = prepare(sheet, choices)
        print(*reading(sheet), file=sys.stderr)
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
