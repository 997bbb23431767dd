"""What the reader takes away. Text from their table stays text: never a formula, never code."""

import csv
import io
from dataclasses import fields
from urllib.parse import quote

from varinf_live.lab.design import Design
from varinf_live.lab.fitting.analysis import CHECKING_DRAWS, Analysis, interval
from varinf_live.lab.limits import SAMPLER_ROWS
from varinf_live.lab.reading.cells import key


def results_csv(analysis: Analysis) -> str:
    """A row for each parameter and method. The byte-order mark tells Excel that it is UTF-8."""
    design, text = analysis.design, io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(
        ["parameter", "method", "rows", "mean", "sd", "lower_95", "upper_95", "trusted"]
    )
    rows = len(design.regression.y)
    trusted = {method: each.trusted for method, each in analysis.comparisons.items()}
    trusted["nuts"] = analysis.comparisons["full-rank"].sampler_trusted
    for results, count, verdicts in [
        (analysis.all_rows, rows, {}),
        (analysis.compared, SAMPLER_ROWS if design.subsampled else rows, trusted),
    ]:
        for method, result in results.items():
            verdict = {True: "yes", False: "no", None: "unchecked"}[verdicts.get(method)]
            columns = (result.mean, result.sd, *interval(result))
            for name, *values in zip(design.names, *columns, strict=True):
                writer.writerow([_inert(name), method, count, *map(float, values), verdict])
    return f"\ufeff{text.getvalue()}"


def _inert(name: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, quoted or not, unless ' comes first."""
    return f"'{name}" if key(name).startswith(("=", "+", "-", "@")) else name


def script(design: Design, file_name: str, encoding: str, wheel: str, example: bool = False) -> str:
    """Python that repeats the analysis. Everything from outside enters it quoted."""
    choices = {field.name: getattr(design.choices, field.name) for field in fields(design.choices)}
    choices["family"] = design.regression.family
    arguments = "".join(f"    {name}={value!r},\n" for name, value in choices.items())
    if example:
        imports, path = "from importlib.resources import files", 'files("varinf_live.data")'
    else:
        imports, path = "from pathlib import Path", "Path(__file__).parent"
    all_rows = "for family in families:\n    print(advi(design.model(), family, choices.seed))\n\n"
    return f'''"""Repeats an analysis from the varinf lab. Keep it in the folder of your table.

It needs the course's Python package. To install it, run:

    pip install "{quote(wheel, safe=":/%[]")}"

If this machine cannot reach the site, download that file from the lab, and give its path instead.
"""

{imports}

from varinf import advi, compare, nuts
from varinf_live.lab.design import Choices, prepare
from varinf_live.lab.parsing import read

table = {path} / {file_name!r}
choices = Choices(
{arguments})
design = prepare(read(table.read_bytes(), encoding={encoding!r}), choices)
print(*design.notes, *design.cautions, sep="\\n")
families = ["mean-field", "full-rank"]

{all_rows if design.subsampled else ""}model = design.model(subsample={design.subsampled})
chains = nuts(model, choices.seed, progress=True)
for family in families:
    fit = advi(model, family, choices.seed)
    print(compare(fit, chains, choices.seed, draws={CHECKING_DRAWS}), end="\\n\\n")
'''
