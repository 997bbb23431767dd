"""`nuts`: draws from the posterior itself, to stand beside a variational fit.

Three stages: find where the mass is (`chain_starts`), warm up while learning the posterior's shape
and a step size (`adaptation`), then hold both fixed and keep the draws (`no_u_turn`).
"""

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from varinf.arrays import Array, Progress
from varinf.chains import Chains
from varinf.errors import DensityError, ModelError
from varinf.gaussian import Gaussian
from varinf.model import Model, require_model
from varinf.output.progress import reporter
from varinf.sampler.adaptation import adjusted_step_size, rescaling, target_acceptance
from varinf.sampler.chain_starts import starting_points
from varinf.sampler.no_u_turn import Point, Trajectory
from varinf.search.propriety import runaway
from varinf.search.side_by_side import Asking, together

WINDOWS = (0, 0.05, 0.15, 0.35, 0.7, 1)  # The scale is renewed between these parts of the warm-up.


class Run(NamedTuple):
    """A stretch of every chain. The arrays start `(chain, draw)`, except for `step_size`."""

    positions: Array
    forces: Array
    steps: Array
    diverging: Array
    step_size: Array


def nuts(
    model: Model,
    seed: int = 0,
    *,
    chains: int = 4,
    draws: int = 1000,
    warmup: int = 300,
    start: ArrayLike | Mapping[str, ArrayLike] | None = None,
    acceptance: float | None = None,
    max_depth: int = 10,
    progress: Progress | bool | None = None,
) -> Chains:
    """Sample the posterior with the No-U-Turn sampler. It needs no tuning or rescaling.

    Args:
        model: The posterior.
        seed: The same seed gives the same draws on the same machine.
        chains: How many chains to run.
        draws: How many draws to keep from each.
        warmup: How many moves each chain first makes to adapt. They are not kept.
        start: A dict of constrained values, or unconstrained points of shape `(dim,)` or
            `(chains, dim)`. A start of negligible density is first moved uphill. By default the
            chains are spread over the modes found from eight scattered points. A mode that
            none of them leads to is missed.
        acceptance: The mean acceptance rate to aim at. A higher one gives shorter steps and fewer
            divergences. By default it is 0.8 for a Gaussian posterior, and up to 0.9 for others.
        max_depth: A trajectory has fewer than 2 ** `max_depth` steps.
        progress: `True` for a line on stderr, or a function of the stage and the fraction done.

    Returns:
        The draws. Print them, or look at `converged` and `problems`, before relying on them.

    Raises:
        ModelError: If the density is nowhere finite or is flat in some direction, the gradient is
            wrong, or the trajectories keep running to their greatest length.
    """
    require_model(model)
    counts = [("chains", chains, 1), ("draws", draws, 4), ("warmup", warmup, 40)]
    for name, value, least in [*counts, ("max_depth", max_depth, 1)]:
        if not isinstance(value, int | np.integer) or value < least:
            raise ValueError(f"{name} must be a whole number, at least {least}, but is {value!r}.")
    if acceptance is not None and not 0 < acceptance < 1:
        raise ValueError(f"acceptance must be between 0 and 1, but is {acceptance!r}.")
    report, rng = reporter(progress), np.random.default_rng(seed)

    report("warm-up", 0)
    with np.errstate(all="ignore"):  # A divergent trajectory overflows, and is counted as such.
        z, scale = starting_points(model, chains, start, rng)
        walk = _Walk(model, z, np.diag(scale) if scale.ndim == 1 else scale, rng)
        _warm_up(walk, warmup, acceptance, max_depth, report)
        run = walk.run(draws, max_depth, None, lambda done: report("sampling", done / draws))
    report("sampling", 1)

    free = run.positions @ walk.scale.T
    return Chains(
        model.constrain(free.reshape(-1, model.dim)).reshape(chains, draws, -1),
        model.names,
        by_name=model.by_name,
        unconstrained=free,
        diverging=run.diverging,
        steps=run.steps,
        step_size=run.step_size,
    )


class _Walk:
    """The chains as they stand: their points `z`, their common `scale`, and their step sizes."""

    def __init__(self, model: Model, z: Array, scale: Array, rng: np.random.Generator) -> None:
        self.model, self.z, self.scale, self.rng = model, z, scale, rng
        self.step_size = np.full(len(z), model.dim**-0.25)  # About right for a standard normal.

    def run(
        self, moves: int, max_depth: int, target: float | None, tell: Callable[[int], None]
    ) -> Run:
        """Move every chain, adapting its step size to the `target` acceptance if there is one."""
        made, longest = [0] * len(self.z), 2 ** max(max_depth, 10) - 1

        def chain(index: int, u: Array, rng: np.random.Generator) -> Asking[list[ArrayLike]]:
            heights, forces = yield u[None]
            point = Point(u, np.zeros_like(u), heights.item(), forces[0])
            step_size, rows, stalls = float(self.step_size[index]), [], 0
            for move in range(moves):
                path = Trajectory(step_size, rng)
                point = yield from path.move(point, max_depth)
                rows.append((point.z, point.force, path.steps, path.diverged))
                if target is not None:
                    accepted = path.acceptance / path.steps
                    step_size = adjusted_step_size(step_size, accepted, target, move)
                stalls = stalls + 2 if path.steps >= longest else max(stalls - 1, 0)
                if stalls > 40:
                    raise self._stalled(np.array([row[0] for row in rows]), longest)
                made[index] = move
                if move % 20 == 0 and move == min(made):
                    tell(move)
            return [*zip(*rows, strict=True), step_size]

        starts = zip(
            np.linalg.solve(self.scale, self.z.T).T, self.rng.spawn(len(made)), strict=True
        )
        results = together([chain(i, *start) for i, start in enumerate(starts)], self._evaluate)
        run = Run(*map(np.array, zip(*results, strict=True)))
        self.z, self.step_size = run.positions[:, -1] @ self.scale.T, run.step_size
        return run

    def _stalled(self, positions: Array, steps: int) -> ModelError:
        name = self.model.free_names[np.ptp(positions @ self.scale.T, axis=0).argmax()]
        return ModelError(
            f"A chain's trajectories keep running for {steps} steps without turning back, and "
            f"{name} moved furthest. The posterior may be improper, or have a funnel or a jump: "
            "check the priors and the constraints, or raise max_depth."
        )

    def _evaluate(self, u: Array) -> tuple[Array, Array]:
        heights, forces = self.model.value_and_gradient(u.dot(self.scale.T))
        return heights, forces.dot(self.scale)


def _warm_up(
    walk: _Walk, moves: int, acceptance: float | None, max_depth: int, report: Progress
) -> None:
    target = acceptance or 0.8
    for window, (first, last) in enumerate(pairwise(round(moves * part) for part in WINDOWS)):

        def tell(done: int, before: int = first) -> None:
            report("warm-up", (before + done) / moves)

        # Until the scale is known, a long trajectory is a poor use of time.
        depth = max_depth if last == moves else min(max_depth, 5 + window)
        run = walk.run(last - first, depth, target, tell)
        if last < moves:
            change = rescaling(run.positions, run.forces)
            walk.scale = walk.scale @ change
            if reason := runaway(walk.model, Gaussian(walk.z[0], walk.scale)):
                raise DensityError(reason)
            if acceptance is None and window >= 2:
                positions = run.positions @ np.linalg.inv(change)
                target = target_acceptance(positions, run.forces @ change)

    # A chain that has not yet met the sharp bends would otherwise keep too long a step.
    walk.step_size = np.minimum(walk.step_size, np.median(walk.step_size))
    report("warm-up", 1)
