"""Finite mixtures. Which component gave each value is summed out."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import autograd.numpy as anp
import numpy as np

from varinf.distributions.base import Distribution, Independent
from varinf.distributions.constraints import Bounded, Shape, Support, nonnegative_integer, real
from varinf.distributions.discrete import Categorical
from varinf.distributions.special import logsumexp
from varinf.errors import ShapeError


class MixtureGeneral(Distribution):
    """One of a list of distributions, chosen by a `Categorical`."""

    def __init__(
        self,
        mixing_distribution: Categorical,
        component_distributions: Sequence[Distribution],
        *,
        support: Support | None = None,
    ) -> None:
        super().__init__()
        self.mixing, self.components = mixing_distribution, list(component_distributions)
        if not isinstance(self.mixing, Categorical):
            raise ShapeError(f"A mixture's weights must be a Categorical, but are {self.mixing!r}.")
        if (count := self.mixing.count) != len(self.components):
            raise ShapeError(
                f"A mixture has {count} weights for {len(self.components)} components."
            )
        parts = {f"component {k}": each.batch_shape for k, each in enumerate(self.components)}
        self.batch_shape = self._together({"the weights": self.mixing.batch_shape, **parts})
        self.event_shape = self.components[0].event_shape
        self.support = support or _union([each.support for each in self.components])

    @property
    def parts(self) -> list[Distribution]:
        return [self.mixing, *self.components]

    def _log_prob(self, value: Any) -> Any:
        log_weights = self.mixing.log_probs
        terms = [
            each.log_prob(value) + log_weights[..., k] for k, each in enumerate(self.components)
        ]
        zeros = np.zeros(np.broadcast_shapes(*(term.shape for term in terms)))
        return logsumexp(anp.array([term + zeros for term in terms]), 0)[0]

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        chosen = np.reshape(
            self.mixing._draw(rng, shape), (1, *shape, *[1] * len(self.event_shape))
        )
        draws = np.array([each._draw(rng, shape) for each in self.components])
        return np.take_along_axis(draws, chosen, axis=0)[0]


class MixtureSameFamily(MixtureGeneral):
    """The same, with the components along the last batch axis of one distribution."""

    def __init__(
        self, mixing_distribution: Categorical, component_distribution: Distribution
    ) -> None:
        if not component_distribution.batch_shape or not component_distribution.given:
            raise ShapeError("A mixture's components need an argument with one entry for each.")
        count = component_distribution.batch_shape[-1]
        components = [_component(component_distribution, k) for k in range(count)]
        super().__init__(mixing_distribution, components)


def Mixture(mixing_distribution: Categorical, component_distributions: Any) -> MixtureGeneral:
    """Either of the two, by whether the components are one distribution or a list."""
    is_one = isinstance(component_distributions, Distribution)
    kind = MixtureSameFamily if is_one else MixtureGeneral
    return kind(mixing_distribution, component_distributions)


def _component(family: Distribution, k: int, joined: int = 0) -> Distribution:
    """Arithmetic on one component at a time runs along the rows, where NumPy is quick."""
    if isinstance(family, Independent):
        count = len(family.joined)
        return Independent(_component(family.base_dist, k, joined + count), count)
    one, given = copy(family), {}
    for name, value in family.given.items():
        inner = family.arguments[name].event_dim + joined
        if value.ndim > inner:
            value = value[(..., k % value.shape[-1 - inner], *[slice(None)] * inner)]
        given[name] = value
    Distribution.__init__(one, **given)
    one.batch_shape = tuple(np.delete(family.batch_shape, -1 - joined).tolist())
    if "support" in vars(family) and isinstance(support := copy(family.support), Bounded):
        for end in "low", "high":
            for name in (name for name in given if family.given[name] is getattr(support, end)):
                setattr(support, end, given[name])
        one.support = support
    return one


def _union(supports: list[Support]) -> Support:
    """A support that holds them all. Each component rules out what is not its own."""
    if all(each is supports[0] for each in supports):
        return supports[0]
    return nonnegative_integer if all(each.discrete for each in supports) else real
