"""The columns of x: one for each number and each category but the first, and their products."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from varinf.arrays import Array


class Piece(NamedTuple):
    """A column of numbers, or with a `level`, the 0/1 column for that one of its categories."""

    column: str
    label: str
    mean: float
    level: float | None = None

    def of(self, values: Array) -> Array:
        """NaN stands for the column's average."""
        return np.where(
            np.isnan(values), self.mean, values if self.level is None else values == self.level
        )

    @property
    def origin(self) -> float:
        """Where it is measured from in a product."""
        return self.mean if self.level is None else 0.0


@dataclass(frozen=True)
class Terms:
    """Each term is a product of pieces.

    A product is taken of centred numbers. Each predictor's own slope is then its slope at the
    others' averages, which is the slope that a prior on the data's scale suits.
    """

    products: list[tuple[Piece, ...]]

    @classmethod
    def of(
        cls, pieces: Mapping[str, Sequence[Piece]], interactions: Sequence[Sequence[str]]
    ) -> "Terms":
        groups = [*([name] for name in pieces), *interactions]
        return cls([each for names in groups for each in product(*(pieces[n] for n in names))])

    @property
    def labels(self) -> list[str]:
        return [" × ".join(piece.label for piece in term) for term in self.products]

    def columns_of(self, names: Sequence[str]) -> list[int]:
        """The positions of these predictors' own terms."""
        return [
            j for j, term in enumerate(self.products) if len(term) == 1 and term[0].column in names
        ]

    def matrix(self, values: Mapping[str, Array], rows: int) -> Array:
        """`(rows, terms)`, from each predictor's values."""
        x = np.empty((rows, len(self.products)))
        for j, term in enumerate(self.products):
            is_product = len(term) > 1
            x[:, j] = math.prod(p.of(values[p.column]) - is_product * p.origin for p in term)
        return x

    def to_plain_products(self) -> Array:
        """The matrix that takes an intercept and slopes to those for uncentred products."""
        place = {frozenset(term): j for j, term in enumerate([(), *self.products])}
        change = np.eye(len(place))
        for j, term in enumerate(self.products, 1):
            for size in range(len(term) * (len(term) > 1)):
                for kept in combinations(term, size):
                    rest = (-piece.origin for piece in term if piece not in kept)
                    change[place[frozenset(kept)], j] = math.prod(rest)
        return change
