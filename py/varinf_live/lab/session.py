"""Answers the lab's page. Each request names the table, since Stop replaces the interpreter."""

import json
from contextlib import suppress
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from varinf.message import Message
from varinf_live.lab.design import Choices, Design, prepare
from varinf_live.lab.fitting.analysis import analyse
from varinf_live.lab.fitting.family import FAMILIES
from varinf_live.lab.limits import Refusal
from varinf_live.lab.parsing import Sheet, read, sheet_names
from varinf_live.lab.reading.decoding import ENCODINGS
from varinf_live.lab.reading.preview import preview
from varinf_live.lab.reporting import account, charts, report, verdicts
from varinf_live.lab.reporting.export import results_csv, script
from varinf_live.plain_data import chart_data
from varinf_live.running.output import Emit

EXAMPLES = {
    "wells.csv": {"outcome": "switched", "predictors": ["distance", "arsenic"]},
    "penguins.csv": {"outcome": "body_mass_g", "predictors": ["flipper_length_mm"]},
}


def handle(
    emit: Emit,
    action: str,
    name: str,
    path: str | None = None,
    options: dict[str, Any] | None = None,
    choices: dict[str, Any] | None = None,
    wheel: str = "",
) -> dict[str, Any]:
    """Do one step of the lab. What the reader can mend comes back as `problem`.

    Args:
        emit: Told of progress, and given the estimates again after each fit.
        action: "read" for a preview, "plan" for the coding and the priors, or "run".
        name: The file's name or, without `path`, one of `EXAMPLES`.
        path: Where its bytes are. Another table has another path.
        options: The fields of `Options`.
        choices: The fields of `Choices`.
        wheel: The address from which the script's reader can install `varinf`.
    """
    offered = {
        "encodings": list(ENCODINGS.items()),
        "families": list(FAMILIES.items()),
        "sheets": [],
    }
    answer: dict[str, Any] = offered if action == "read" else {}
    try:
        sheet = _sheet(name, path, json.dumps(options or {}))
        if action == "read":
            example = EXAMPLES[name] if path is None else None
            return {**answer, **preview(sheet), "sheets": sheet.sheets, "choices": example}
        design = _design(sheet, json.dumps(choices))
        if action == "plan":
            return {
                "family": design.specification.family,
                "suggested": design.suggested,
                "formula": design.choices.formula,
                "notes": design.notes,
                "marks": design.marks,
                "model": account.model_notes(design),
                "priors": account.priors(design),
                "cautions": design.cautions,
            }
        return {**_run(design, emit), "script": script(design, name, wheel, example=path is None)}
    except Refusal as refusal:
        if action == "read":
            with suppress(Refusal):
                answer["sheets"] = sheet_names(_bytes(name, path))
        return {**answer, "problem": refusal.message, "field": refusal.field}


def _bytes(name: str, path: str | None) -> bytes:
    return (files("varinf_live.data") / name if path is None else Path(path)).read_bytes()


@lru_cache(maxsize=1)
def _sheet(name: str, path: str | None, options: str) -> Sheet:
    # The old ones go first, so that two large tables are never held at once.
    _design.cache_clear()
    _sheet.cache_clear()
    return read(_bytes(name, path), **json.loads(options))


@lru_cache(maxsize=1)
def _design(sheet: Sheet, choices: str) -> Design:
    _design.cache_clear()
    return prepare(sheet, Choices(**json.loads(choices)))


def _run(design: Design, emit: Emit) -> dict[str, Any]:
    def progress(stage: Message, done: float) -> None:
        emit({"kind": "progress", "stage": stage, "done": float(done)})

    for analysis in analyse(design, progress):
        results = {
            "estimates": report.estimates(analysis),
            "diagnostics": report.diagnostics(analysis),
            "cautions": report.unfinished(analysis),
        }
        if (check := analysis.model_check) is None:
            emit({"kind": "results", **results})
    assert check is not None
    return {
        **results,
        "headline": verdicts.headline(analysis, check),
        "recommended": report.recommended(analysis),
        "verdict": verdicts.on_the_computation(analysis, check),
        "model": verdicts.on_the_model(analysis, check),
        "chart": chart_data(charts.pair_chart(analysis)),
        "predictive": chart_data(charts.predictive_chart(analysis, check)),
        "effects": [chart_data(each) for each in charts.effect_charts(analysis)],
        "csv": results_csv(analysis),
    }
