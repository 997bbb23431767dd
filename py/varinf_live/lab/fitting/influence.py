"""The rows on which a fit leans hardest, by leave-one-out."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from varinf.arrays import Array
from varinf.fixed_draws import survey
from varinf.gaussian import Gaussian
from varinf.importance import pareto_threshold, smooth
from varinf.search.newton import approach
from varinf.search.regions import MOST_DENSE, search_noise
from varinf_live.lab.fitting.specification import Specification

BLOCK, MOST_WEIGHED, MOST_REFITTED = 2000, 100, 3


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
    # Weights with so heavy a tail understate the move, so the worst rows are really left out.
    flagged.sort(key=lambda each: -each.pareto_k)
    if worst := flagged[:MOST_REFITTED]:
        whole, *others = _refitted(spec, unknowns, [[], *([each.row] for each in worst)])
        for place, (each, without) in enumerate(zip(worst, others, strict=True)):
            moves = np.nan_to_num(np.abs(without - whole) / reported.std(axis=0))
            flagged[place] = each._replace(name=spec.names[moves.argmax()], moves=moves.max())
    return sorted(flagged, key=lambda each: -each.moves)


def _refitted(
    spec: Specification, unknowns: Mapping[str, Array], left_out: list[list[int]]
) -> Iterator[Array]:
    """The reported numbers at the centre of a quick fit without each of these sets of rows."""
    few = {name: each[:40] for name, each in unknowns.items()}
    for rows in left_out:
        model = spec.function_model(np.delete(np.arange(len(spec.y)), rows))
        if not rows:
            u = model.source.unconstrain(model.join(few, (40,), "A draw"))
            q = Gaussian(u.mean(axis=0), u.std(axis=0))
            noise = search_noise(model.dim, model.dim <= MOST_DENSE, np.random.default_rng(0))
        with model.recorded():
            here = survey(model.value_and_gradient, q, noise)
            top = approach(model.value_and_gradient, here, 0.05).q if here.elbo > -np.inf else q
        q = q if rows else top
        yield spec.reported(model.by_name(model.constrain(top.mean[None])))[0]
