"""The report as text for a terminal."""

from collections.abc import Iterable
from textwrap import fill
from typing import Any

from varinf.output.table import Table
from varinf_live.lab.fitting.analysis import Analysis
from varinf_live.lab.reporting import account, report, verdicts


def as_text(analysis: Analysis) -> str:
    """A finished analysis: the data, the model, the estimates, the diagnostics and the verdicts."""
    design, check = analysis.design, analysis.model_check
    assert check is not None
    parts = [
        _section("Data", design.notes),
        _section("Model", [design.choices.formula, *account.model_notes(design)]),
        _section("Priors", account.priors(design)),
        *map(_table, report.estimates(analysis)),
    ]
    checks = [
        f"{card['label']}. " + "; ".join(f"{name}: {value}" for name, value in card["facts"])
        for card in report.diagnostics(analysis)
    ]
    if pair := analysis.widest.most_correlated:
        first, second = (design.names[j] for j in pair)
        correlation = analysis.widest.sampler_correlation[pair]
        checks.append(f"Most correlated: {first} and {second}, at {correlation:z.3f}.")
    parts.append(_section("Diagnostics", [*checks, *report.unfinished(analysis)]))

    verdict = verdicts.on_the_computation(analysis, check)
    parts.append(fill(f"The computation: {verdict['answer']}", 88))
    for fit in verdict["fits"]:
        findings = [f"{each['text']} [lessons/{each['lesson']}]" for each in fit["findings"]]
        parts.append(_section(fit["label"], [fit["headline"], *findings]))
    parts.append(fill(verdict["caveat"]["text"], 88))
    verdict = verdicts.on_the_model(analysis, check)
    lines = [*verdict["findings"], verdict["flags"], *verdict["rows"]]
    parts += [
        _section(f"The model: {verdict['answer']}", lines),
        _table(report.recommended(analysis)),
    ]
    return "\n\n".join([*parts, fill(f"Verdict: {verdicts.headline(analysis, check)}", 88)])


def _table(table: dict[str, Any]) -> str:
    rows = [(group["name"], row) for group in table["groups"] for row in group["rows"]]
    columns = {
        "": [name for name, _ in rows],
        "method": [row["label"] for _, row in rows],
        "mean": [row["mean"] for _, row in rows],
        "sd": [row["sd"] for _, row in rows],
        "95% interval": [row["interval"] for _, row in rows],
    }
    return Table(columns, table["title"], [table["note"]]).text()


def _section(title: str, notes: Iterable[str]) -> str:
    wrapped = (
        fill(note, 88, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)
        for note in notes
    )
    return "\n".join([title, *wrapped])
