"""The report as text for a terminal."""

from collections.abc import Iterable
from textwrap import fill

from varinf.output.table import Table
from varinf_live.lab.fitting.analysis import Analysis
from varinf_live.lab.reporting import report


def as_text(analysis: Analysis) -> str:
    """A finished analysis: the data, the model, the estimates, the diagnostics and the verdict."""
    design = analysis.design
    parts = [
        _section("Data", design.notes),
        _section("Model", report.model_notes(design)),
        _section("Priors", report.priors(design)),
    ]
    for table in report.estimates(analysis):
        rows = [(group["name"], row) for group in table["groups"] for row in group["rows"]]
        columns = {
            "": [name for name, _ in rows],
            "method": [row["label"] for _, row in rows],
            "mean": [row["mean"] for _, row in rows],
            "sd": [row["sd"] for _, row in rows],
            "95% interval": [row["interval"] for _, row in rows],
        }
        parts.append(Table(columns, table["title"], [table["note"]]).text())

    checks = [
        f"{card['label']}. " + "; ".join(f"{name}: {value}" for name, value in card["facts"])
        for card in report.diagnostics(analysis)
    ]
    if pair := analysis.comparisons["full-rank"].most_correlated:
        correlation = analysis.comparisons["full-rank"].sampler_correlation[pair]
        first, second = (design.names[j] for j in pair)
        checks.append(f"Most correlated: {first} and {second}, at {correlation:z.3f}.")
    parts.append(_section("Diagnostics", checks))
    if cautions := report.cautions(analysis):
        parts.append(_section("Warning", cautions))

    verdict = report.verdict(analysis)
    parts.append(f"Verdict: {verdict['answer']}")
    for fit in verdict["fits"]:
        findings = [f"{each['text']} [lessons/{each['lesson']}]" for each in fit["findings"]]
        parts.append(_section(fit["label"], [fit["headline"], *findings]))
    return "\n\n".join([*parts, fill(verdict["caveat"]["text"], 88)])


def _section(title: str, notes: Iterable[str]) -> str:
    wrapped = (
        fill(note, 88, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)
        for note in notes
    )
    return "\n".join([title, *wrapped])
