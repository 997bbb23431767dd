"""What the lab says, as plain data that the page draws and the command line prints."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from varinf.chains import Chains
from varinf.comparison.verdict import CAVEAT
from varinf.fit import Fit
from varinf.message import Message
from varinf.output.table import number
from varinf_live.lab.design import Design
from varinf_live.lab.fitting.analysis import METHODS, Analysis, Result, interval
from varinf_live.lab.limits import SAMPLER_ROWS
from varinf_live.lab.parsing import Sheet
from varinf_live.lab.reading.decoding import ENCODINGS

_LESSONS = {
    "advi": Message("the lesson on ADVI"),
    "beyond": Message("the lesson on richer families"),
    "checking": Message("the lesson on checking"),
    "kl": Message("the lesson on KL divergence"),
    "mcmc": Message("the lesson on MCMC"),
    "mean-field": Message("the lesson on mean field"),
}


def reading(sheet: Sheet) -> list[Message]:
    """How the file was understood."""
    notes = [
        Message(
            "Read as {encoding}, with {delimiter} between cells and the header on line {line}. "
            "Rows: {rows:,}. Columns: {columns:,}.",
            encoding=ENCODINGS.get(sheet.encoding, sheet.encoding),
            delimiter=Message("tabs") if sheet.delimiter == "\t" else f"“{sheet.delimiter}”",
            line=sheet.header_line,
            rows=len(sheet.lines),
            columns=len(sheet.names),
        )
    ]
    if sheet.code_page:
        notes.append(
            Message("If names look wrong, choose the encoding (on the command line, --encoding).")
        )
    return notes


def model_notes(design: Design) -> list[Message]:
    """What the coefficients mean."""
    meaning = {
        "linear": Message(
            "Linear regression: a slope is the change in {name} for one unit of its predictor.",
            name=design.outcome,
        ),
        "logistic": Message(
            "Logistic regression: a slope is the change in the log odds of {name} for one unit of "
            "its predictor.",
            name=design.outcome,
        ),
        "poisson": Message(
            "Poisson regression: a slope is the change in the log of the mean of {name} for one "
            "unit of its predictor.",
            name=design.outcome,
        ),
    }[design.regression.family]
    if design.choices.centre:
        return [meaning, Message("The intercept is taken with every predictor at its average.")]
    return [meaning, Message("The intercept is taken with every predictor at 0 or its baseline.")]


def priors(design: Design) -> list[Message]:
    """Each prior in the data's own units."""
    regression, names = design.regression, design.names
    notes = [
        Message(
            "{name}, with every predictor at its average: normal, mean {mean}, sd {sd}",
            name=names[0],
            mean=number(regression.prior_mean[0]),
            sd=number(regression.prior_sd[0]),
        )
    ]
    for name, sd in zip(names[1:], regression.prior_sd[1:] / regression.x_step, strict=False):
        notes.append(Message("{name}: normal, mean 0, sd {sd}", name=name, sd=number(sd)))
    if regression.family == "linear":
        mean = number(regression.noise_mean)
        notes.append(Message("{name}: exponential, mean {mean}", name=names[-1], mean=mean))
    return notes


def estimates(analysis: Analysis) -> list[dict[str, Any]]:
    """One table of estimates, or two if the comparison is of a subsample."""
    design, rows = analysis.design, len(analysis.design.regression.y)
    title, note = Message("Estimates from {rows:,} rows", rows=rows), ""
    if not design.subsampled:
        if rows > SAMPLER_ROWS:
            note = Message("A linear model needs no subsample: all three methods use every row.")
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
        (Message("Smallest ESS"), f"{chains.ess.min():,.0f}"),
        (Message("Divergences"), str(chains.divergences)),
    ]


def cautions(analysis: Analysis) -> list[Message]:
    """The design's warnings, and any fit to all the rows that failed, which no verdict covers."""
    return analysis.design.cautions + [
        Message("{method} did not converge on all rows. {why}", method=METHODS[m], why=fit.reason)
        for m, fit in analysis.all_rows.items()
        if isinstance(fit, Fit) and not fit.converged
    ]


def verdict(analysis: Analysis) -> dict[str, Any]:
    """The answer, then each fit's findings with the lessons that explain them."""
    fits = []
    for method, comparison in analysis.comparisons.items():
        findings = [_linked(finding.message, finding.lesson) for finding in comparison.findings]
        with_intercept = np.abs(comparison.sampler_correlation[0, 1:]).max() > 0.5
        centring_helps = with_intercept and not analysis.design.choices.centre
        if method == "mean-field" and centring_helps and not comparison.trusted:
            advice = Message(
                "Centring the predictors (on the command line, --centre) removes much of their "
                "correlation with the intercept, and may mend this."
            )
            findings.append(_linked(advice, "mean-field"))
        fits.append(
            {
                "method": method,
                "label": METHODS[method],
                "trusted": comparison.trusted,
                "headline": comparison.headline,
                "findings": findings,
            }
        )
    return {"answer": _answer(analysis), "fits": fits, "caveat": _linked(CAVEAT, "checking")}


def _answer(analysis: Analysis) -> Message:
    mean_field, full_rank = analysis.comparisons.values()
    if not full_rank.sampler_trusted:
        return Message("Neither fit is confirmed, because the sampler itself is unreliable here.")
    if mean_field.trusted and full_rank.trusted:
        return Message("You can trust VI here: both fits agree with the sampler.")
    if full_rank.trusted:
        return Message("Trust full-rank VI here, but not mean-field VI.")
    if mean_field.trusted:
        return Message("Trust mean-field VI here, but not full-rank VI.")
    return Message("Trust neither VI fit here. Use the sampler's estimates.")


def _linked(message: Message, lesson: str) -> dict[str, str]:
    return {"text": message, "lesson": lesson, "link": Message("See {it}.", it=_LESSONS[lesson])}
