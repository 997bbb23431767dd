"""What the reader takes away. Text from their table stays text: never a formula, never code."""

import csv
import inspect
import io
from typing import Any
from urllib.parse import quote

from varinf_live.lab.design import Design
from varinf_live.lab.fitting.analysis import Analysis, interval
from varinf_live.lab.limits import SAMPLER_ROWS
from varinf_live.lab.reading.cells import key

_ANSWERS = {True: "yes", False: "no", None: "unchecked"}


def results_csv(analysis: Analysis) -> str:
    """A row for each parameter and method. The byte-order mark tells Excel that it is UTF-8."""
    design, text, rows = analysis.design, io.StringIO(), len(analysis.design.rows)
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    numbers = ["mean", "sd", "lower_95", "upper_95"]
    writer.writerow(
        ["parameter", "method", "rows", *numbers, "trusted", "recommended", "model_passed"]
    )
    trusted = {method: each.trusted for method, each in analysis.comparisons.items()}
    trusted["nuts"] = analysis.widest.sampler_trusted
    passed = None if analysis.model_check is None else not analysis.model_check.fails
    for results, count, verdicts in [
        (analysis.all_rows, rows, {}),
        (analysis.compared, SAMPLER_ROWS if design.subsampled else rows, trusted),
    ]:
        for method, result in results.items():
            said = (verdicts.get(method), result is analysis.recommended.result, passed)
            columns = (result.mean, result.sd, *interval(result))
            for name, *values in zip(design.names, *columns, strict=True):
                writer.writerow(
                    [_inert(name), method, count, *map(float, values), *map(_ANSWERS.get, said)]
                )
    return f"\ufeff{text.getvalue()}"


def _inert(name: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, quoted or not, unless ' comes first."""
    return f"'{name}" if key(name).startswith(("=", "+", "-", "@")) else name


def script(design: Design, file_name: str, wheel: str, example: bool = False) -> str:
    """Python that repeats the analysis and shows its model. All from outside enters it quoted."""
    from varinf.regression import functions

    spec = design.specification
    choices, options = (
        "".join(f"    {name}={value!r},\n" for name, value in given.items() if value)
        for given in (vars(design.choices) | {"family": spec.family}, vars(design.sheet.options))
    )
    if not design.choices.predictors:
        choices += "    predictors=[],\n"
    if example:
        imports, path = "from importlib.resources import files", 'files("varinf_live.data")'
    else:
        imports, path = "from pathlib import Path", "Path(__file__).parent"
    outcome = functions.OUTCOMES[spec.family]
    shown: list[Any] = [functions.regression, *[functions.varying] * bool(spec.groups), outcome]
    source = "\n\n".join(map(inspect.getsource, shown))
    return f'''"""Repeats an analysis from the varinf lab. Keep it in the folder of your table.

It needs the course's Python package. To install it, run:

    pip install "{quote(wheel, safe=":/%[]")}"

If this machine cannot reach the site, download that file from the lab, and give its path instead.
"""

from collections.abc import Sequence
{imports}
from typing import Any

import autograd.numpy as np

from varinf import Model, deterministic, factor, infer, sample
from varinf import distributions as dist
from varinf.arrays import Array
from varinf.regression.functions import Grouping, Scales{"" if spec.groups else ", varying"}
from varinf_live.lab.design import Choices, prepare
from varinf_live.lab.fitting.analysis import analyse
from varinf_live.lab.parsing import read
from varinf_live.lab.reporting.printing import as_text

table = {path} / {file_name!r}
sheet = read(
    table.read_bytes(),
{options})
choices = Choices(
{choices})
design = prepare(sheet, choices)
*_, analysis = analyse(design)
print(as_text(analysis))


# The same model as a function, for you to change. The columns of x are, in order:
# {spec.terms.labels!r}
{source}

model = Model.from_function(regression, {outcome.__name__}, **design.specification.inputs())
posterior = infer(model, seed=choices.seed)
print("", posterior.summary(prob=0.95), sep="\\n")
'''
