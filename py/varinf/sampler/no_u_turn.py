"""The No-U-Turn sampler's move: Hamiltonian Monte Carlo that chooses its own number of steps.

The trajectory doubles, forwards or backwards in time at random, until it starts to turn back on
itself. The next draw is one of its points, chosen with the weights exp(−energy). This is the
multinomial form in Betancourt's "A conceptual introduction to Hamiltonian Monte Carlo".
"""

import math
from typing import NamedTuple

import numpy as np

from varinf.arrays import Array
from varinf.search.side_by_side import Asking

DIVERGENCE = 1000.0  # An energy error this large means that the steps have lost the true path.


class Point(NamedTuple):
    """A position and a momentum, with the log density (height) and its gradient (force) there."""

    z: Array
    r: Array
    height: float
    force: Array


class Stretch(NamedTuple):
    """All that need be kept of consecutive points: the ends, two sums, and one chosen by weight."""

    first: Point
    last: Point
    momentum: Array
    log_weight: float
    chosen: Point


class Trajectory:
    """One move of one chain, with a tally of how it went.

    Attributes:
        steps: The leapfrog steps taken.
        acceptance: The sum over them of the chance that a Metropolis test would have passed.
        diverged: Whether the energy blew up, or the density stopped being finite.
    """

    def __init__(self, step_size: float, rng: np.random.Generator) -> None:
        self.step_size, self.rng = step_size, rng
        self.steps, self.acceptance, self.diverged = 0, 0.0, False

    def move(self, point: Point, max_depth: int) -> Asking[Point]:
        """The chain's next point, after at most `max_depth` doublings."""
        r = self.rng.standard_normal(len(point.z))
        point = Point(point.z, r, point.height, point.force)
        self.energy = float(r.dot(r)) / 2 - point.height
        whole = Stretch(point, point, r, 0.0, point)
        for depth in range(max_depth):
            if self.rng.random() < 0.5:  # Grow from the other end, with time reversed.
                whole = Stretch(whole.last, whole.first, *whole[2:])
                self.step_size = -self.step_size
            new = yield from self._grow(whole.last, depth)
            if new is None:
                break
            whole, turned = self._join(whole, new, favour_new=True)
            if turned:
                break
        return whole.chosen

    def _grow(self, point: Point, depth: int) -> Asking[Stretch | None]:
        """The next 2**depth points, or None if they diverge or turn back among themselves.

        Such points must all go: from one of them, the doubling would have stopped sooner.
        """
        if depth == 0:
            return (yield from self._leapfrog(point))
        near = yield from self._grow(point, depth - 1)
        if near is None:
            return None
        far = yield from self._grow(near.last, depth - 1)
        if far is None:
            return None
        both, turned = self._join(near, far, favour_new=False)
        return None if turned else both

    def _leapfrog(self, point: Point) -> Asking[Stretch | None]:
        r = point.r + self.step_size / 2 * point.force
        z = point.z + self.step_size * r
        heights, forces = yield z[None]
        height, force = heights.item(), forces[0]
        r += self.step_size / 2 * force
        self.steps += 1
        error = float(r.dot(r)) / 2 - height - self.energy
        if not -math.inf < error < DIVERGENCE:
            self.diverged = True
            return None
        self.acceptance += math.exp(-error) if error > 0 else 1.0
        point = Point(z, r, height, force)
        return Stretch(point, point, r, -error, point)

    def _join(self, old: Stretch, new: Stretch, favour_new: bool) -> tuple[Stretch, bool]:
        """Two neighbouring stretches as one, and whether that one makes a U-turn."""
        gap = abs(old.log_weight - new.log_weight)
        log_weight = max(old.log_weight, new.log_weight) + math.log1p(math.exp(-gap))
        # The odds new / old, in place of new / (old + new), are also exact and move further.
        log_chance = new.log_weight - (old.log_weight if favour_new else log_weight)
        take_new = log_chance >= 0 or self.rng.random() < math.exp(log_chance)
        momentum = old.momentum + new.momentum
        turned = _turned(old.first, new.last, momentum)
        if not turned and old.first is not old.last:
            # After nearly a whole orbit the ends point forwards again, but these two spans don't.
            turned = _turned(old.first, new.first, old.momentum + new.first.r) or _turned(
                old.last, new.last, old.last.r + new.momentum
            )
        chosen = new.chosen if take_new else old.chosen
        return Stretch(old.first, new.last, momentum, log_weight, chosen), turned


def _turned(first: Point, last: Point, momentum: Array) -> bool:
    """Whether either end moves against the summed momentum, which points from end to end."""
    return momentum.dot(first.r) <= 0 or momentum.dot(last.r) <= 0
