"""Running a model function forwards, to draw the data that it would give."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from varinf.arrays import Array
from varinf.distributions.base import Distribution
from varinf.errors import ModelError, ShapeError
from varinf.model.sites import run


def simulated(
    function: Callable[[], object], known: Iterable[Mapping[str, Array]], rng: np.random.Generator
) -> dict[str, Array]:
    """One run for each set of `known` values. Gives every other site's values, stacked.

    An observation is drawn afresh, and lends only its shape.
    """

    def choose(name: str, distribution: Distribution, obs: Any) -> Any:
        if name in values:
            if (shape := np.shape(values[name])) != distribution.shape():
                raise ShapeError(
                    f'"{name}" was fitted with shape {shape}, but these inputs give it shape '
                    f"{distribution.shape()}. Draw new members under another name."
                )
            return values[name]
        if obs is not None:
            outer = np.shape(obs)[: np.ndim(obs) - len(distribution.event_shape)]
            distribution = distribution.expand(np.broadcast_shapes(outer, distribution.batch_shape))
        try:
            return distribution.sample(rng)
        except ValueError as error:
            raise ModelError(f'"{name}" cannot be drawn from {distribution}. {error}') from None

    draws = defaultdict(list)
    for values in known:
        for name, site in run(function, choose).items():
            if site.kind != "factor" and name not in values:
                draws[name].append(site.value)
    return {name: np.array(each) for name, each in draws.items()}
