"""The arithmetic of the reparameterisation stepper: gradient steps on a Gaussian target."""

from dataclasses import dataclass

import numpy as np

from varinf.kl import normal_kl

MEAN, SD = 2.0, 0.5
LEAST_M, MOST_M = -1.5, 5.5
MOST_S = 3
"""A run ends where it would leave these bounds, which are the edges of its chart."""
STEPS = 400
SEED = 5


@dataclass(frozen=True)
class Step:
    """Gradient ascent on the ELBO of N(m, s²), from the single draw m + s ε."""

    m: float
    s: float
    noise: float
    size: float

    @property
    def w(self) -> float:
        return self.m + self.s * self.noise

    @property
    def slope(self) -> float:
        """The model's gradient at the draw, which is also the estimate of ∂ELBO/∂m."""
        return (MEAN - self.w) / SD**2

    @property
    def s_slope(self) -> float:
        return self.slope * self.noise + 1 / self.s

    @property
    def end(self) -> tuple[float, float]:
        return self.m + self.size * self.slope, self.s + self.size * self.s_slope

    @property
    def exact(self) -> tuple[float, float]:
        """The gradient that `slope` and `s_slope` estimate."""
        return (MEAN - self.m) / SD**2, 1 / self.s - self.s / SD**2

    @property
    def collapses(self) -> bool:
        return self.end[1] < 1e-9

    @property
    def fails(self) -> bool:
        m, s = self.end
        return self.collapses or not (LEAST_M <= m <= MOST_M and s <= MOST_S)


def climb(first: Step) -> list[Step]:
    """The first step and those after it, with seeded draws, up to the first that fails."""
    steps = [first]
    for noise in np.random.default_rng(SEED).standard_normal(STEPS - 1).tolist():
        if steps[-1].fails:
            break
        # A constant step size would leave q jittering for ever.
        steps.append(Step(*steps[-1].end, noise, first.size / (1 + len(steps) / 10)))
    return steps


def kl(m: float, s: float) -> float:
    """KL(q‖p). The target is normalised, so this is minus the ELBO."""
    return float(normal_kl(m, s, MEAN, SD))
