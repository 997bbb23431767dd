"""Runs a stepper and turns its frames into the data that the page's one view draws."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from varinf_live.charts import Chart
from varinf_live.plain_data import chart_data, fields_of, mark_data, tagged
from varinf_live.stepper import Impossible, Stepper


def load(module: str) -> Stepper:
    return import_module(module).STEPPER


def describe(module: str) -> dict[str, Any]:
    """Everything the page needs before Python has loaded, with the frames for the defaults."""
    stepper = load(module)
    defaults = {control.name: control.value for control in stepper.controls}
    return {
        "title": stepper.title,
        "seconds": stepper.seconds,
        "controls": [tagged(control) for control in stepper.controls],
        "presets": [fields_of(preset) for preset in stepper.presets],
        **compute(module, defaults),
    }


def compute(module: str, values: Mapping[str, object]) -> dict[str, Any]:
    """The frames for what the reader has set, or the control whose value is impossible."""
    stepper = load(module)
    try:
        settings = {c.name: c.read(values.get(c.name, c.value)) for c in stepper.controls}
        frames = stepper.frames(**settings)
    except Impossible as impossible:
        return {"impossible": {"control": impossible.control, "message": impossible.message}}

    marks: list[dict[str, Any]] = []
    places: dict[int, int] = {}

    def sharing_marks(chart: Chart) -> dict[str, Any]:
        for mark in chart.marks:
            if id(mark) not in places:
                places[id(mark)] = len(marks)
                marks.append(mark_data(mark, chart))
        return chart_data(chart, [places[id(mark)] for mark in chart.marks])

    return {
        "frames": [
            {
                "caption": frame.caption,
                "formula": frame.formula,
                "table": frame.table and fields_of(frame.table),
                "charts": [sharing_marks(chart) for chart in frame.charts],
            }
            for frame in frames
        ],
        "marks": marks,
    }
