"""Runs a stepper and turns its frames into the data that the page's one view draws."""

import dataclasses
import math
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np

from varinf_live.charts import Axis, Chart, Mark
from varinf_live.stepper import Impossible, Stepper

_ALONG_X, _ALONG_Y = ("x", "to_x"), ("y", "to_y", "base")


def module_of(name: str) -> str:
    return f"varinf_live.steppers.{name.replace('-', '_')}"


def load(name: str) -> Stepper:
    return import_module(module_of(name)).STEPPER


def describe(name: str) -> dict[str, Any]:
    """Everything the page needs before Python has loaded, with the frames for the defaults."""
    stepper = load(name)
    defaults = {control.name: control.value for control in stepper.controls}
    return {
        "title": stepper.title,
        "seconds": stepper.seconds,
        "controls": [_tagged(control) for control in stepper.controls],
        "presets": [_fields(preset) for preset in stepper.presets],
        **compute(name, defaults),
    }


def compute(name: str, values: Mapping[str, object]) -> dict[str, Any]:
    """The frames for what the reader has set, or the control whose value is impossible."""
    stepper = load(name)
    try:
        settings = {c.name: c.read(values.get(c.name, c.value)) for c in stepper.controls}
        frames = stepper.frames(**settings)
    except Impossible as impossible:
        return {"impossible": {"control": impossible.control, "message": impossible.message}}

    marks: list[dict[str, Any]] = []
    places: dict[int, int] = {}

    def chart_data(chart: Chart) -> dict[str, Any]:
        for mark in chart.marks:
            if id(mark) not in places:
                places[id(mark)] = len(marks)
                marks.append(_mark_data(mark, chart))
        return {
            "description": chart.description,
            "x": _fields(chart.x),
            "y": _fields(chart.y),
            "marks": [places[id(mark)] for mark in chart.marks],
            "handles": [_fields(handle) for handle in chart.handles],
            "equal_scale": chart.equal_scale,
        }

    return {
        "frames": [
            {
                "caption": frame.caption,
                "formula": frame.formula,
                "table": frame.table and _fields(frame.table),
                "charts": [chart_data(chart) for chart in frame.charts],
            }
            for frame in frames
        ],
        "marks": marks,
    }


def _fields(item: Any) -> dict[str, Any]:
    return {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}


def _tagged(item: Any) -> dict[str, Any]:
    return {"kind": type(item).__name__.lower(), **_fields(item)}


def _mark_data(mark: Mark, chart: Chart) -> dict[str, Any]:
    data = _tagged(mark)
    names = [name for name in (*_ALONG_X, *_ALONG_Y, "shade") if name in data]
    columns = np.broadcast_arrays(*(np.atleast_1d(np.asarray(data[n], float)) for n in names))
    for name, column in zip(names, columns, strict=True):
        axis = chart.x if name in _ALONG_X else chart.y if name in _ALONG_Y else Axis("", 0, 1)
        data[name] = _coordinates(column, axis)
    return data


def _coordinates(values: np.ndarray, axis: Axis) -> np.ndarray:
    """Round to well under a pixel, and bring infinities to a finite place far off the chart."""
    if axis.log:
        values = np.clip(values, axis.low / 1e6, axis.high * 1e6)
        return np.array([float(f"{value:.4g}") for value in values])
    span = abs(axis.high - axis.low) or 1.0
    values = np.clip(values, axis.low - 1000 * span, axis.high + 1000 * span)
    return values.round(4 - math.ceil(math.log10(span)))
