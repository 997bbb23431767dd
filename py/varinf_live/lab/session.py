"""Answers the lab's page. Each request carries the table, since Stop replaces the interpreter."""

import binascii
import json
from functools import lru_cache
from importlib.resources import files
from typing import Any

from varinf.message import Message
from varinf_live.lab.design import Choices, Design, prepare
from varinf_live.lab.fitting.analysis import analyse
from varinf_live.lab.limits import Refusal
from varinf_live.lab.parsing import Sheet, read
from varinf_live.lab.reading.decoding import ENCODINGS
from varinf_live.lab.reading.preview import preview
from varinf_live.lab.reporting import report
from varinf_live.lab.reporting.export import results_csv, script
from varinf_live.lab.reporting.pair import pair_chart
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
    data: str | None = None,
    encoding: str = "",
    choices: dict[str, Any] | None = None,
    wheel: str = "",
) -> dict[str, Any]:
    """Do one step of the lab. What the reader can mend comes back as `problem`.

    Args:
        emit: Told of progress, and given the estimates again after each fit.
        action: "read" for a preview, "plan" for the coding and the priors, or "run".
        name: The file's name or, without `data`, one of `EXAMPLES`.
        data: The file, in base 64.
        encoding: Overrides the guess.
        choices: The fields of `Choices`.
        wheel: The address from which the script's reader can install `varinf`.
    """
    answer = {"encodings": list(ENCODINGS.items())} if action == "read" else {}
    try:
        sheet = _sheet(name, data, encoding)
        if action == "read":
            return {**answer, **preview(sheet), "choices": EXAMPLES[name] if data is None else None}
        design = _design(sheet, json.dumps(choices))
        if action == "plan":
            return {
                "family": design.regression.family,
                "suggested": design.suggested,
                "notes": design.notes,
                "model": report.model_notes(design),
                "priors": report.priors(design),
                "cautions": design.cautions,
            }
        repeat = script(design, name, sheet.encoding, wheel, example=data is None)
        return {**_run(design, emit), "script": repeat}
    except Refusal as refusal:
        return {**answer, "problem": refusal.message}


@lru_cache(maxsize=1)
def _sheet(name: str, data: str | None, encoding: str) -> Sheet:
    _design.cache_clear()
    if data is None:
        return read(files("varinf_live.data").joinpath(name).read_bytes(), encoding)
    return read(binascii.a2b_base64(data), encoding)


@lru_cache(maxsize=1)
def _design(sheet: Sheet, choices: str) -> Design:
    return prepare(sheet, Choices(**json.loads(choices)))


def _run(design: Design, emit: Emit) -> dict[str, Any]:
    def progress(stage: Message, done: float) -> None:
        emit({"kind": "progress", "stage": stage, "done": float(done)})

    for analysis in analyse(design, progress):
        results = {
            "estimates": report.estimates(analysis),
            "diagnostics": report.diagnostics(analysis),
            "cautions": report.cautions(analysis),
        }
        if not analysis.comparisons:
            emit({"kind": "results", **results})
    return {
        **results,
        "verdict": report.verdict(analysis),
        "chart": chart_data(pair_chart(analysis)),
        "csv": results_csv(analysis),
    }
