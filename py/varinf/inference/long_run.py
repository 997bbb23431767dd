"""Running the sampler from a fit for as long as it takes to pass its checks, and no longer."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from varinf.chains import SMALLEST_ESS, Chains
from varinf.gaussian import Gaussian
from varinf.model import Model
from varinf.output.progress import Pace
from varinf.sampler.chain_starts import spread_over
from varinf.sampler.walk import Run, Walk

CHAINS = 4
FIRST_CHECK, MOST_MOVES, MOST_KEPT = 250, 50_000, 2000  # Each is for one chain.
STEADY = 0.08  # The Monte Carlo error of an sd, as a share of it.
ACCEPTANCES = (None, 0.95, 0.99)  # After divergences, it begins again with shorter steps.


class Kept:
    """The draws so far. A long run is thinned, so that its memory has a limit."""

    def __init__(self, walk: Walk) -> None:
        self._walk, self._runs = walk, list[Run]()
        self.moves, self._stride = 0, 1

    def extend(self, moves: int, tell: Callable[[int], None]) -> None:
        """Until there have been this many moves."""
        while self.moves < moves:
            run = self._walk.draw(
                self._stride * max(50 // self._stride, 1), lambda n: tell(self.moves + n)
            )
            self.moves += run.steps.shape[1]
            self._runs.append(_thinned(run, self._stride))
            if self.moves > MOST_KEPT * self._stride:
                self._runs, self._stride = [_thinned(self._joined(), 2)], 2 * self._stride

    def chains(self) -> Chains:
        return self._walk.chains(self._joined())

    def _joined(self) -> Run:
        return Run(*(np.concatenate(parts, axis=1) for parts in zip(*self._runs, strict=True)))


def _thinned(run: Run, stride: int) -> Run:
    """A draw that is kept answers for the steps and the divergences of those that are not."""
    starts = np.arange(0, run.steps.shape[1], stride)
    steps, diverging = (
        np.add.reduceat(run.steps, starts, 1),
        np.maximum.reduceat(run.diverging, starts, 1),
    )
    return Run(run.positions[:, starts], run.forces, steps, diverging)


def sampled(
    model: Model,
    homes: Sequence[Gaussian],
    rng: np.random.Generator,
    pace: Pace,
    note: Callable[[Kept], None] = lambda _: None,
    least: int = FIRST_CHECK,
) -> Chains:
    """Chains over `homes`, with the scale of the first. Each makes `least` moves or more."""
    starts = spread_over(model, [homes[chain % len(homes)] for chain in range(CHAINS)], rng)
    walk = Walk(model, starts, homes[0].scale, rng)

    def tell(goal: int, done: int) -> None:
        pace("Sampling", min(done / goal, 0.99))

    warmup = 150 if homes[0].scale.ndim == 2 else 300
    for acceptance in ACCEPTANCES:
        last = walk.warm_up(warmup, acceptance, lambda done: pace("Warming up", done / warmup))
        walk.shorten(last)
        note(kept := Kept(walk))
        moves, settled = least, 0
        while True:
            kept.extend(moves, partial(tell, moves))
            chains = kept.chains()
            if chains.reliable:
                # Ranks settle long before the sd of a long tail does, and some sds never do.
                settled = settled or kept.moves
                if chains.sd_noise.max() < STEADY or kept.moves >= min(4 * settled, MOST_MOVES):
                    return chains
            # A stray divergence is diluted by a longer run. Several mean that the steps are wrong.
            if chains.diverges and (chains.divergences > 3 or kept.moves >= 1000):
                break
            worth = np.nan_to_num(min(chains.ess.min(), chains.tail_ess.min()), nan=1)
            needed = kept.moves * max(1.15 * SMALLEST_ESS / worth, 1.3)
            if needed > MOST_MOVES and kept.moves >= 1000:
                return chains
            moves = int(min(needed, 1.4 * kept.moves + 250))
    return chains
