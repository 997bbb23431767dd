"""Finding rows that are the sum, mean or sd of the others, by their numbers and not their labels.

A rating of 4 can equal the mean of its column by chance. So a match counts only if an ordinary row
would seldom come so close, given the digits to which the numbers are written.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product
from typing import NamedTuple

import numpy as np

from varinf.arrays import Array
from varinf_live.lab.reading.cells import last_place, numbers_either_way

MOST_AT_AN_END = 8
CHANCE, CHANCE_WITH_A_LABEL = 2e-4, 0.01


class Guess(NamedTuple):
    """That these `rows` summarise all of those between the ends that are given."""

    rows: tuple[int, ...]
    start: int
    stop: int


def summary_rows(count: int, numeric: Iterable[list[str]], has_own_label: set[int]) -> list[int]:
    """Their indices, among `count` rows.

    Args:
        count: The number of rows.
        numeric: The cells of each column of numbers. Few are read unless there is a match.
        has_own_label: The rows at the ends that have a blank or a word that no other row has.
    """
    chances: dict[Guess, Array] | None = None
    for cells in numeric:
        readings = numbers_either_way(cells)
        if chances is None:
            chances = {each: np.ones((len(each.rows), 5)) for each in _guesses(count, readings)}
        for guess in list(chances):
            found = np.fmin.reduce([_chances(guess, cells, *reading) for reading in readings])
            # A row with a label may total one column and average another.
            chances[guess] = chances[guess] * np.column_stack(
                [found, np.fmin.reduce(found, axis=1)]
            )
            if np.isnan(chances[guess][:, -1]).any():
                del chances[guess]
        if not chances:
            break
    proven = []
    for guess, table in (chances or {}).items():
        is_labelled = has_own_label >= set(guess.rows)
        chance = table[:, -1] if is_labelled else np.fmin.reduce(table[:, :-1], axis=1)
        if chance.max() < 1 and chance.min() < (CHANCE_WITH_A_LABEL if is_labelled else CHANCE):
            proven.append((chance.prod(), guess.rows))
    return sorted(min(proven)[1]) if proven else []


def subtotal_rows(numeric: Iterable[list[str]]) -> list[int]:
    """Two or more rows that are each the sum of those since the one before."""
    columns = ((cells, numbers_either_way(cells)) for cells in numeric)
    first = list(islice(columns, 3))  # One may be a year or an id, which has no subtotals.
    each_way = (_blocks(cells, *reading) for cells, readings in first for reading in readings)
    blocks, chance = max(each_way, key=len, default=[]), 1.0
    for cells, readings in chain(first, columns):
        found = [
            np.fmin.reduce([_chances(b, cells, *each)[0, 0] for each in readings]) for b in blocks
        ]
        if len(blocks) < 2 or np.isnan(found).any():
            return []
        chance *= math.prod(found)
    return [block.rows[0] for block in blocks] if chance < CHANCE**2 else []


def _blocks(cells: list[str], values: Array, mark: str) -> list[Guess]:
    unit = min(last_place(cell, mark) for cell in cells[:20])
    blocks, start, total = [], 0, 0.0
    for row, value in enumerate(np.nan_to_num(values).tolist()):
        slack = (unit < 1) * unit * (row - start) ** 0.5 + 1e-9 * abs(value)
        if row - start > 1 and value and abs(value - total) <= slack:
            blocks.append(Guess((row,), start, row))
            start, total = row + 1, 0.0
        else:
            total += value
    # Doses of 1, 2 and 3, over and over, are no subtotals.
    totals = [values[block.rows[0]] for block in blocks]
    return blocks if len(set(totals)) > len(totals) / 2 else []


def _guesses(count: int, readings: Sequence[tuple[Array, str]]) -> Iterator[Guess]:
    for start, end in product(range(MOST_AT_AN_END + 1), repeat=2):
        if count - start - end < max(3, start + end):
            continue
        ends = (*range(start), *range(count - end, count))
        if ends:
            yield Guess(ends, start, count - end)
        # A total may also be anywhere else, or beside rows such as a median that are none of these.
        for values, _ in readings:
            body = np.nan_to_num(values[start : count - end], posinf=0, neginf=0)
            inside = start + int(np.argmin(np.abs(2 * body - body.sum())))
            for row in ends if 1 < len(ends) <= len(body) / 2 else ():
                if abs(values[row] - body.sum()) < 0.01 * abs(values[row]):
                    yield Guess((row,), start, count - end)
            if abs(2 * values[inside] - body.sum()) < 0.01 * abs(values[inside]):
                yield Guess((*ends, inside), start, count - end)


def _chances(guess: Guess, cells: list[str], values: Array, mark: str) -> Array:
    """How often an ordinary row would match the sum, the mean and the sd as well, `(rows, 4)`.

    It is NaN where the row does not match, and 1 where the column says nothing. The last is for a
    count or a quartile, which proves nothing but may stand beside those.
    """
    inner = [row - guess.start for row in guess.rows if guess.start <= row < guess.stop]
    data = np.delete(values[guess.start : guess.stop], inner)
    data, chances = data[np.isfinite(data)], np.ones((len(guess.rows), 4))
    if len(data) < 2:
        return chances
    mean, sd = data.mean(), data.std(ddof=1)
    # A sheet adds up the exact values, which it may show rounded.
    unit = min(last_place(cell, mark) for cell in cells[guess.start : guess.stop][:20])
    rounding = (unit < 1) * unit * np.array([1, 1 / len(data), 1 / len(data)]) * len(data) ** 0.5
    for position, row in enumerate(guess.rows):
        if np.isfinite(value := values[row]):
            slack = last_place(cells[row], mark) / 2 + 1e-9 * abs(value) + rounding
            gaps = np.abs(value - np.array([data.sum(), mean, sd, data.std()]))
            matches = np.array([gaps[0], gaps[1], gaps[2:].min()]) <= slack
            # A Cauchy with the column's centre and spread is generous to values far out.
            width = max(sd, unit)
            density = width / (math.pi * (width**2 + (value - mean) ** 2))
            chance = np.maximum(2 * slack * density, np.mean(data == value))
            chances[position] = [*np.where(matches, np.minimum(chance, 0.999), np.nan), np.nan]
    if len(guess.rows) > 1 and np.any(chances < 1):
        others = np.append(np.quantile(data, [0, 0.25, 0.5, 0.75, 1]), len(data))
        for position, row in enumerate(guess.rows):
            if np.abs(values[row] - others).min() <= 0.501 * last_place(cells[row], mark):
                chances[position, 3] = 0.999
    return chances
