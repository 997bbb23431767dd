"""Asks the lab through the door that its page uses."""

import csv
import io
import json
import tempfile
from pathlib import Path

import numpy as np

from varinf_live import service
from varinf_live.lab import session


def ask(action, name, table=None, options=None, **choices):
    """The answer and the events, as the page gets them."""
    events = []
    with tempfile.TemporaryDirectory() as folder:
        if path := table and str(Path(folder, "table")):
            Path(path).write_bytes(table if isinstance(table, bytes) else table.encode())
        answer = session.handle(events.append, action, name, path, options, choices)
    return json.loads(json.dumps(service.plain([answer, events], {})))


def as_table(columns):
    text = io.StringIO()
    csv.writer(text).writerows([columns, *zip(*columns.values(), strict=True)])
    return text.getvalue()


def saved(result):
    return list(csv.DictReader(io.StringIO(result["csv"].removeprefix("\ufeff"))))


def column(result, method, name):
    return np.array([float(row[name]) for row in saved(result) if row["method"] == method])


def recommended(result):
    """Each parameter's mean and sd."""
    rows = [row for row in saved(result) if row["recommended"] == "yes"]
    return {row["parameter"]: (float(row["mean"]), float(row["sd"])) for row in rows}
