"""A first look at a table, from which the reader chooses."""

from typing import Any

from varinf_live.lab.limits import shortened
from varinf_live.lab.parsing import Sheet
from varinf_live.lab.reading.cells import tidy
from varinf_live.lab.reading.columns import GLANCE, holds_numbers
from varinf_live.lab.reporting.report import reading

SHOWN_ROWS = 5


def preview(sheet: Sheet) -> dict[str, Any]:
    """How the file was read, and each column's name, kind and first cells."""
    columns = []
    for name in sheet.names:
        cells = sheet.cells(name, GLANCE)
        shown = [shortened(tidy(cell)) for cell in cells[:SHOWN_ROWS]]
        columns.append({"name": name, "numbers": holds_numbers(cells), "cells": shown})
    return {"reading": reading(sheet), "columns": columns}
