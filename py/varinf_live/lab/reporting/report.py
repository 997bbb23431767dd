"""The estimates and the diagnostics, as plain data for the page and the command."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from varinf.chains import Chains
from varinf.fit import Fit
from varinf.message import Message
from varinf.output.table import number
from varinf_live.lab.design import Design
from varinf_live.lab.fitting.analysis import METHODS, Analysis, Result, interval
from varinf_live.lab.limits import SAMPLER_ROWS


def recommended(analysis: Analysis) -> dict[str, Any]:
    """The one table to take away."""
    method, result, rows, confirmed = analysis.recommended
    title = Message(
        "Recommended estimates: {method}, from {rows:,} rows", method=METHODS[method], rows=rows
    )
    note = ""
    if not confirmed or (analysis.model_check and analysis.model_check.fails):
        title = Message(
            "Estimates, not to be relied on: {method}, from {rows:,} rows",
            method=METHODS[method],
            rows=rows,
        )
    elif rows < len(analysis.design.rows):
        note = Message("VI was not confirmed, so these wider intervals are from the subsample.")
    return _table(title, note, analysis.design, {method: result})


def estimates(analysis: Analysis) -> list[dict[str, Any]]:
    """One table of estimates, or two if the comparison is of a subsample."""
    design, rows = analysis.design, len(analysis.design.rows)
    title, note = Message("Estimates from {rows:,} rows", rows=rows), ""
    if not design.subsampled:
        if rows > SAMPLER_ROWS:
            note = Message("This model needs no subsample: each method uses every row.")
        return [_table(title, note, design, analysis.compared)]
    tables = [_table(title, note, design, analysis.all_rows)]
    if analysis.compared:
        title = Message("Comparison on a subsample of {rows:,} rows", rows=SAMPLER_ROWS)
        note = Message(
            "The sampler would be slow on {rows:,} rows, so all three methods use the same random "
            "subsample here. The diagnostics and the verdict are for the subsample.",
            rows=rows,
        )
        tables.append(_table(title, note, design, analysis.compared))
    return tables


def _table(title: str, note: str, design: Design, results: Mapping[str, Result]) -> dict[str, Any]:
    ends = {method: interval(result) for method, result in results.items()}
    groups = []
    for j, name in enumerate(design.names):
        low, high = min(e[0, j] for e in ends.values()), max(e[1, j] for e in ends.values())
        digits, rows = max(result.sd[j] for result in results.values()), []
        for method, result in results.items():
            points = np.array([ends[method][0, j], result.mean[j], ends[method][1, j]])
            start, mean, end = (number(point, digits) for point in points)
            rows.append(
                {
                    "method": method,
                    "label": METHODS[method],
                    "mean": mean,
                    "sd": number(result.sd[j]),
                    "interval": Message("{low} to {high}", low=start, high=end),
                    "bar": ((points - low) / (high - low)).round(4),
                }
            )
        zero = -low / (high - low) if low < 0 < high else None
        groups.append({"name": name, "zero": zero, "rows": rows})
    return {"title": title, "note": note, "groups": groups}


def diagnostics(analysis: Analysis) -> list[dict[str, Any]]:
    """For each method that has finished, its own checks, and those against the sampler."""
    cards = []
    for method, result in analysis.compared.items():
        facts = _sampler_facts(result) if isinstance(result, Chains) else _fit_facts(result)
        if comparison := analysis.comparisons.get(method):
            ratios = comparison.sd_ratio
            facts += [
                (Message("Pareto k"), f"{comparison.pareto_k:z.2f}"),
                (Message("Worst mean error, in sds"), f"{np.abs(comparison.mean_error).max():.2f}"),
                (Message("Worst sd ratio"), f"{ratios[np.abs(np.log(ratios)).argmax()]:.2f}"),
            ]
        cards.append({"method": method, "label": METHODS[method], "facts": facts})
    return cards


def _fit_facts(fit: Fit) -> list[tuple[Message, str]]:
    return [
        (Message("Converged"), Message("yes") if fit.converged else Message("no")),
        (Message("ELBO"), f"{fit.elbo:z.2f} ± {max(fit.elbo_error, 0.01):.2f}"),
    ]


def _sampler_facts(chains: Chains) -> list[tuple[Message, str]]:
    return [
        (Message("Draws"), "{} × {:,}".format(*chains.draws.shape[:2])),
        (Message("Largest R-hat"), f"{chains.r_hat.max():.3f}"),
        (Message("Smallest ESS"), f"{min(chains.ess.min(), chains.tail_ess.min()):,.0f}"),
        (Message("Divergences"), str(chains.divergences)),
    ]


def unfinished(analysis: Analysis) -> list[Message]:
    """Any fit to all the rows that failed, which no verdict covers."""
    return [
        Message("{method} did not converge on all rows. {why}", method=METHODS[m], why=fit.reason)
        for m, fit in analysis.all_rows.items()
        if isinstance(fit, Fit) and not fit.converged
    ]
