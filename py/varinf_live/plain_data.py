"""Charts and controls as the dicts that the page draws from."""

import dataclasses
import math
from typing import Any

import numpy as np

from varinf_live.charts import Axis, Chart, Mark

_ALONG_X, _ALONG_Y = ("x", "to_x"), ("y", "to_y", "base")


def chart_data(chart: Chart, places: list[int] | None = None) -> dict[str, Any]:
    """With `places`, its marks are sent apart, and it refers to them by those numbers."""
    return {
        **fields_of(chart),
        "x": fields_of(chart.x),
        "y": fields_of(chart.y),
        "marks": [mark_data(mark, chart) for mark in chart.marks] if places is None else places,
        "handles": [fields_of(handle) for handle in chart.handles],
    }


def fields_of(item: Any) -> dict[str, Any]:
    return {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}


def tagged(item: Any) -> dict[str, Any]:
    return {"kind": type(item).__name__.lower(), **fields_of(item)}


def mark_data(mark: Mark, chart: Chart) -> dict[str, Any]:
    data = tagged(mark)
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
