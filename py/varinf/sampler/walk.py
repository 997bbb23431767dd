"""Several chains that move side by side, with one scale among them and a step size each."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from varinf.arrays import Array
from varinf.chains import Chains
from varinf.errors import DensityError, ModelError
from varinf.gaussian import Gaussian
from varinf.model import Model
from varinf.sampler.adaptation import adjusted_step_size, rescaling, target_acceptance
from varinf.sampler.no_u_turn import Point, Trajectory
from varinf.search.propriety import runaway
from varinf.search.side_by_side import Asking, together

WINDOWS = (0, 0.05, 0.15, 0.35, 0.7, 1)  # The scale is renewed between these parts of the warm-up.

Tell = Callable[[int], None]
"""Told how many moves every chain has made."""


class Stalled(ModelError):
    """The trajectories keep running to their greatest length."""


class Run(NamedTuple):
    """A stretch of every chain. The arrays start `(chain, draw)`. Only a warm-up keeps `forces`."""

    positions: Array
    forces: Array
    steps: Array
    diverging: Array


class Walk:
    """The chains as they stand: their points `u`, their `scale`, and their step sizes.

    The scale is a matrix, or for a model of many dimensions its diagonal alone.
    """

    def __init__(
        self, model: Model, u: Array, scale: Array, rng: np.random.Generator, max_depth: int = 10
    ) -> None:
        self.model, self.u, self.rng, self.max_depth = model, u, rng, max_depth
        self._units = Gaussian(np.zeros(model.dim), scale)
        self.step_size = np.full(len(u), model.dim**-0.25)  # About right for a standard normal.

    def warm_up(self, moves: int, acceptance: float | None, tell: Tell) -> Run:
        """Learn the scale and the step sizes, and give the last stretch in the scale's units.

        Without an `acceptance` to aim at, it chooses one.
        """
        target = acceptance or 0.8
        for window, (first, last) in enumerate(pairwise(round(moves * part) for part in WINDOWS)):
            # Until the scale is known, a long trajectory is a poor use of time.
            depth = self.max_depth if last == moves else min(self.max_depth, 5 + window)
            run = self._run(last - first, depth, target, tell, first)
            if last == moves:
                break
            is_dense = self._units.scale.ndim == 2
            change = Gaussian(self._units.mean, rescaling(run.positions, run.forces, is_dense))
            scale = (
                self._units.scale @ change.scale if is_dense else self._units.scale * change.scale
            )
            self._units = Gaussian(change.mean, scale)
            if reason := runaway(self.model, Gaussian(self.u[0], scale)):
                raise DensityError(reason)
            if acceptance is None and window >= 2:
                positions = change.noise_of(run.positions.reshape(-1, self.model.dim))
                forces = change.per_noise(run.forces)
                target = target_acceptance(positions.reshape(forces.shape), forces)
        # A chain that has not yet met the sharp bends would otherwise keep too long a step.
        self.step_size = np.minimum(self.step_size, np.median(self.step_size))
        return run

    def shorten(self, last: Run) -> None:
        """Halve long trajectories for as long as the slowest unknown then moves further per step.

        The scale of many latent values changes only a little in one move, however long. Its
        slowness makes the trajectories long, and then many short moves are far better.
        """
        variance = last.positions.var(axis=(0, 1))

        def pace(run: Run) -> float:
            jumps = np.mean(np.diff(run.positions, axis=1) ** 2, axis=(0, 1))
            return float(np.min(jumps / variance) / run.steps.mean())

        while (depth := round(np.log2(last.steps.mean() + 1)) - 1) >= 5:
            trial = self._run(60, depth, None, lambda _: None)
            if not pace(trial) > 1.1 * pace(last):
                break
            self.max_depth, last = depth, trial

    def draw(self, moves: int, tell: Tell) -> Run:
        """Move with all else held fixed. The positions are the model's free numbers."""
        run = self._run(moves, self.max_depth, None, tell)
        for positions in run.positions:
            positions[:] = self._units.transform(positions)
        return run

    def chains(self, run: Run) -> Chains:
        """What `draw` gave, on the model's own scale."""
        z = self.model.constrain(run.positions.reshape(-1, self.model.dim))
        return Chains(
            z.reshape(*run.steps.shape, -1),
            self.model.names,
            by_name=self.model.by_name,
            unconstrained=run.positions,
            diverging=run.diverging,
            steps=run.steps,
            step_size=self.step_size,
        )

    def _run(
        self, moves: int, max_depth: int, target: float | None, tell: Tell, before: int = 0
    ) -> Run:
        (count, dim), longest = self.u.shape, 2 ** max(max_depth, 10) - 1
        run = Run(
            np.empty((count, moves, dim)),
            np.empty((count, moves if target else 0, dim)),
            np.empty((count, moves), dtype=int),
            np.empty((count, moves), dtype=bool),
        )
        made = [0] * count

        def chain(index: int, z: Array, rng: np.random.Generator) -> Asking[float]:
            heights, forces = yield z[None]
            point = Point(z, np.zeros_like(z), heights.item(), forces[0])
            step_size, stalls = float(self.step_size[index]), 0
            for move in range(moves):
                path = Trajectory(step_size, rng)
                point = yield from path.move(point, max_depth)
                at = index, move
                run.positions[at], run.steps[at], run.diverging[at] = (
                    point.z,
                    path.steps,
                    path.diverged,
                )
                if target is not None:
                    run.forces[at], accepted = point.force, path.acceptance / path.steps
                    step_size = adjusted_step_size(step_size, accepted, target, move)
                stalls = stalls + 2 if path.steps >= longest else max(stalls - 1, 0)
                if stalls > 40:
                    raise self._stalled(run.positions[index, : move + 1], longest)
                made[index] = move
                if move % 5 == 0 and move == min(made):
                    tell(before + move)
            return step_size

        starts = zip(self._units.noise_of(self.u), self.rng.spawn(count), strict=True)
        sizes = together([chain(i, *start) for i, start in enumerate(starts)], self._evaluate)
        self.u, self.step_size = self._units.transform(run.positions[:, -1]), np.array(sizes)
        return run

    def _stalled(self, positions: Array, steps: int) -> Stalled:
        name = self.model.free_names[np.ptp(self._units.transform(positions), axis=0).argmax()]
        return Stalled(
            f"A chain's trajectories keep running for {steps} steps without turning back, and "
            f"{name} moved furthest. The posterior may be improper, or have a funnel or a jump: "
            "check the priors and the constraints, or raise max_depth."
        )

    def _evaluate(self, z: Array) -> tuple[Array, Array]:
        scale = self._units.scale
        times = np.multiply if scale.ndim == 1 else np.dot
        heights, forces = self.model.value_and_gradient(times(z, scale.T))
        return heights, times(forces, scale)
