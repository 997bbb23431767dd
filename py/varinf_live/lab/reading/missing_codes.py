"""Numbers such as −999, which surveys and instruments write where a value is missing."""

import numpy as np

from varinf.arrays import Array
from varinf.message import Message
from varinf_live.lab.limits import listing, option
from varinf_live.lab.parsing import Sheet
from varinf_live.lab.reading.categories import Column

_USUAL = [
    float(digit * repeats + ending)
    for digit, endings in [("7", ["7"]), ("8", ["8"]), ("9", ["7", "8", "9", "9.9", "9.99"])]
    for ending in endings
    for repeats in range(1, 9)
]
CODES = np.array([-9, *_USUAL, *np.negative(_USUAL)])
"""77, 88, 97, 98, 99, 99.9 and their longer forms. A plain 9 is too often a real count."""


def code_cautions(sheet: Sheet, column: Column, rows: Array) -> list[Message]:
    """A warning if, in the rows with these indices, a usual code stands apart from the rest.

    Only the reader can know whether it is a measurement, so its rows are not dropped.
    """
    values = column.values[rows]
    usual = np.isin(values, CODES)
    others = np.unique(values[~usual])
    if column.levels is not None or len(others) < 2:
        return []
    low, high = others[0], others[-1]
    beyond = np.maximum(low - values, values - high)
    far = beyond > np.maximum((high - low) / 2, np.abs(values) / 10)
    suspect = usual & (far | ((values < 0) & (low >= 0)))
    if not suspect.any():
        return []
    return [
        Message(
            "In {name}, {codes} looks like a code for a missing value, but is used as a number. "
            "Rows that hold it: {count:,}, starting with {place}. If it is a code, the estimates "
            "are wrong: add it to the missing marks{how}.",
            how=option("missing"),
            name=column.name,
            codes=listing(f"{code:.12g}" for code in np.unique(values[suspect])),
            place=sheet.place(int(rows[suspect][0])),
            count=int(suspect.sum()),
        )
    ]
