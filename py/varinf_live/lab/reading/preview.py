"""How a file was read, and a look at its rows, from which the reader chooses."""

from typing import Any

from varinf.message import Message
from varinf_live.lab.limits import listing, option, shortened
from varinf_live.lab.parsing import LeftOut, Sheet
from varinf_live.lab.reading.cells import tidy
from varinf_live.lab.reading.columns import GLANCE, holds_numbers
from varinf_live.lab.reading.decoding import ENCODINGS

SHOWN_AT_EACH_END = 5
MOST_CELLS = 20_000
WHY = {
    "": "",
    "above": Message("above the header"),
    "note": Message("a note or a further header"),
    "summary": Message("a sum, mean or sd of the rest"),
    "asked": Message("left out by you"),
}


def reading(sheet: Sheet) -> list[Message]:
    """The settings that were used, and any reason to look at them again."""
    options = sheet.options
    size = {"line": options.header, "rows": len(sheet.lines), "columns": len(sheet.names)}
    if sheet.sheets:
        note = Message(
            "Read the sheet “{sheet}”, with the header on line {line}. Rows: {rows:,}. "
            "Columns: {columns:,}.",
            sheet=options.sheet,
            **size,
        )
    else:
        note = Message(
            "Read as {encoding}, with {delimiter} between cells and the header on line {line}. "
            "Rows: {rows:,}. Columns: {columns:,}.",
            encoding=ENCODINGS.get(options.encoding, options.encoding),
            delimiter=Message("tabs") if options.separator == "\t" else f"“{options.separator}”",
            **size,
        )
    notes = [note]
    if sheet.code_page:
        notes.append(
            Message("If names look wrong, choose the encoding{how}.", how=option("encoding"))
        )
    if all(map(str.isdigit, sheet.names[1:])):
        notes.append(Message("The names are numbers. If that line is data, add names above it."))
    return notes


def left_out_notes(sheet: Sheet) -> list[Message]:
    """One for each reason for which lines below the header are not rows."""
    return [
        Message(
            "Lines left out, each {why}: {lines}. You can bring a line back{how}.",
            why=WHY[why],
            lines=listing(lines),
            how=option("keep"),
        )
        if why != "asked"
        else Message("Lines that you left out: {lines}.", lines=listing(lines))
        for why in ("summary", "note", "asked")
        if (lines := [row.line for row in sheet.left_out if row.why == why])
    ]


def preview(sheet: Sheet) -> dict[str, Any]:
    """The columns, the first and last rows, and those that were left out, in the file's order."""
    used = {
        index: LeftOut(sheet.lines[index], "", cells)
        for index, cells in sheet.ends(SHOWN_AT_EACH_END).items()
    }
    left_out = sheet.left_out[: max(MOST_CELLS // len(sheet.names), 20)]
    after_gap = {row.line for index, row in used.items() if index and index - 1 not in used}
    rows = [
        {
            "line": line,
            "why": why,
            "reason": WHY[why],
            "afterGap": line in after_gap,
            "cells": [shortened(tidy(cell[:200])) for cell in cells],
        }
        for line, why, cells in sorted([*used.values(), *left_out])
    ]
    notes = reading(sheet)
    if hidden := len(sheet.left_out) - len(left_out):
        notes.append(Message("Further lines left out, and not shown: {count:,}.", count=hidden))
    columns = [
        {"name": name, "numbers": holds_numbers(sheet.cells(name, GLANCE), sheet.marks)}
        for name in sheet.names
    ]
    return {"reading": notes, "columns": columns, "rows": rows}
