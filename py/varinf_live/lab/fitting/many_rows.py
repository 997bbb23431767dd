"""VI on a table so long that each draw is costly, and its posterior is nearly Gaussian.

Draws in ± pairs with unit covariance average any cubic exactly. So the fewest that can measure the
curvature are then enough, which a second set confirms.
"""

import math

import numpy as np

from varinf.arrays import Progress
from varinf.automatic import advi
from varinf.fit import Fit
from varinf.fixed_draws import survey
from varinf.gaussian import Gaussian
from varinf.model import Model
from varinf.model.evaluation import watching
from varinf.output.progress import Pace
from varinf.search.newton import approach, promise
from varinf.search.regions import search_noise

CLOSE = 0.02  # In nats. It holds each mean within 0.2 sd, and most far nearer.


def fit_near(model: Model, family: str, near: Gaussian, seed: int, report: Progress) -> Fit:
    """The best Gaussian of this family, from a mean-field one that is `near` it."""
    rng, pace, target = np.random.default_rng(seed), Pace(report), model.value_and_gradient
    q = Gaussian(near.mean, near.factor) if family == "full-rank" else near
    with model.recorded():
        pace.expect(family, 1)
        with watching(pace.tick):
            here = survey(target, q, search_noise(model.dim, True, rng))
            if here.elbo > -math.inf:
                q = approach(target, here, CLOSE / 10).q
                here = survey(target, q, search_noise(model.dim, True, rng))
        if here.elbo > -math.inf and promise(here) < CLOSE:
            return Fit(model, q, family, here.elbo, math.nan, converged=True)
        return advi(model, family, seed, start=q.mean, progress=report)
