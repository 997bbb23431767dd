"""The rows on which a fit leans hardest, by leave-one-out."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from varinf.arrays import Array
from varinf.importance import pareto_threshold, smooth
from varinf_live.lab.fitting.specification import Specification

BLOCK, MOST_WEIGHED = 2000, 100


class Flagged(NamedTuple):
    """A row that the others predict badly. Without it, a number `moves` by this many of its sds."""

    row: int
    pareto_k: float
    name: str
    moves: float


def flagged_rows(
    spec: Specification, unknowns: Mapping[str, Array], tell: Callable[[float], None]
) -> list[Flagged]:
    """Those whose Pareto k is too high, the most influential first."""

    def log_likelihood(rows: Array | slice, draws: int) -> Array:
        model = spec.function_model(rows)
        z = model.join({name: each[:draws] for name, each in unknowns.items()}, (draws,), "A draw")
        return model.source.pointwise(z)["y"]

    # Weights have a heavy tail only if their logarithms vary widely, which a few draws show.
    spreads = []
    for start in range(0, len(spec.y), BLOCK):
        tell(start / len(spec.y))
        spreads.append(log_likelihood(slice(start, start + BLOCK), 50).std(axis=0))
    rows = np.argsort(-np.nan_to_num(np.concatenate(spreads), nan=np.inf))[:MOST_WEIGHED]
    reported = spec.reported(unknowns)
    standard = (reported - reported.mean(axis=0)) / reported.std(axis=0)
    flagged = []
    for row, terms in zip(rows, log_likelihood(rows, len(reported)).T, strict=True):
        weights, k = smooth(np.nan_to_num(-terms))
        if k > pareto_threshold(len(terms)):
            moves = np.abs(weights @ standard / weights.sum())
            flagged.append(Flagged(int(row), k, spec.names[moves.argmax()], float(moves.max())))
    return sorted(flagged, key=lambda each: -each.moves)
