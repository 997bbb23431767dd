"""Finding rows that are the sum, mean or sd of the others, by their numbers and not their labels.

A rating of 4 can equal the mean of its column by chance. So a match counts only if an ordinary row
would seldom come so close, given the digits to which the numbers are written.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from varinf.arrays import Array
from varinf_live.lab.reading.cells import last_place, numbers_either_way

MOST_AT_AN_END = 6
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
            chances = {each: np.ones((len(each.rows), 4)) for each in _guesses(count, readings)}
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


def _guesses(count: int, readings: Sequence[tuple[Array, str]]) -> Iterator[Guess]:
    for start, end in product(range(MOST_AT_AN_END + 1), repeat=2):
        if count - start - end < 3:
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
    """How often an ordinary row would match the sum, the mean and the sd as well, `(rows, 3)`.

    It is NaN where the row does not match, and 1 where the column says nothing.
    """
    inner = [row - guess.start for row in guess.rows if guess.start <= row < guess.stop]
    data = np.delete(values[guess.start : guess.stop], inner)
    data, chances = data[np.isfinite(data)], np.ones((len(guess.rows), 3))
    if len(data) < 3:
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
            density = sd / (math.pi * (sd**2 + (value - mean) ** 2)) if sd else 0.0
            chance = np.maximum(2 * slack * density, np.mean(data == value))
            chances[position] = np.where(matches, np.minimum(chance, 0.999), np.nan)
    return chances
