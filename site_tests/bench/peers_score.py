"""Judge every library's result by the same measures."""

from functools import cache

import numpy as np

from site_tests.bench import peers_cases
from site_tests.support import posteriors
from varinf import advi, laplace, nuts
from varinf.automatic.whitening import polish
from varinf.convergence import ess
from varinf.fixed_draws import balanced_noise, survey
from varinf.gaussian import Gaussian


@cache
def reference(folder, case):
    if case not in peers_cases.SYNTHETIC:
        return posteriors.load(folder, case)
    model = peers_cases.model(folder, case)
    # With 20,000 rows for each parameter the posterior is as good as Gaussian.
    truth = laplace(model) if case == "100000_rows" else nuts(model, seed=99, draws=2500)
    return posteriors.Posterior(model, truth.mean, truth.sd)


@cache
def best(folder, case, family):
    """A large set of draws that no fit has seen, and the family's highest ELBO on it."""
    model = reference(folder, case).model
    q, target = advi(model, family, seed=99).q, model.value_and_gradient
    draws = 2**17 if case == "eight_schools" else 256 if case == "100000_rows" else 2**13
    noise = balanced_noise(draws, model.dim, np.random.default_rng(100))
    q, _ = polish(target, survey(target, q, noise), most_steps=100)
    return noise, elbo(model, q, noise)


def elbo(model, q, noise):
    return model.log_density(q.transform(noise)).mean() + q.entropy


def score(folder, case, family, result):
    """The worst error of a mean in sds, of an sd as a fraction, and the ELBO gap or least ESS."""
    truth = reference(folder, case)
    if family == "sampler":
        draws = truth.reported(result["draws"])
        last = min(ess(column) for column in np.moveaxis(draws, 2, 0))
    else:
        q, (noise, top) = Gaussian(result["mean"], result["factor"]), best(folder, case, family)
        last = top - elbo(truth.model, q, noise)
        draws = truth.reported(truth.model.constrain(q.transform(noise)))
    draws = draws.reshape(-1, len(truth.mean))
    mean_error = np.abs(draws.mean(axis=0) - truth.mean) / truth.sd
    return mean_error.max(), np.abs(draws.std(axis=0) / truth.sd - 1).max(), last
