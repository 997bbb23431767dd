"""advi on posteriors that lie along a curve, with and without an end."""

import autograd.numpy as np
import pytest

from varinf import DensityError, Model, advi, nuts

families = pytest.mark.parametrize("family", ["mean-field", "full-rank"])


def product(z):
    return -50 * (z[:, 0] * z[:, 1] - 2) ** 2


def parabola(z):
    return -50 * (z[:, 0] - z[:, 1] ** 2) ** 2


@families
@pytest.mark.parametrize("ridge", [product, parabola])
def test_an_endless_bent_ridge_is_not_converged(ridge, family):
    model = Model(lambda z: ridge(z) - z[:, 2] ** 2, names=["a", "b", "other"])
    fit = advi(model, family)
    assert not fit.converged
    assert "improper" in fit.reason
    assert "involves a, b, so" in fit.reason


@families
@pytest.mark.parametrize("ridge", [product, parabola])
@pytest.mark.parametrize("log_prior", [lambda z: -(z**2) / 200, lambda z: -np.log1p(z**2)])
def test_a_proper_prior_ends_the_ridge(log_prior, ridge, family):
    assert advi(Model(lambda z: ridge(z) + np.sum(log_prior(z), axis=1), 2), family).converged


@pytest.mark.parametrize(("width", "proper"), [(1e-7, True), (0, False)])
def test_the_fit_and_the_sampler_agree_on_whether_a_ridge_ends(width, proper):
    across, along = np.array([1.0, -1.0]), np.array([width, width])

    def log_density(z):
        return -((z @ across) ** 2 + (z @ along) ** 2) / 2

    model = Model(
        log_density, 2, lambda z: -np.outer(z @ across, across) - np.outer(z @ along, along)
    )
    assert advi(model).converged == advi(model, "full-rank").converged == proper
    if proper:
        assert nuts(model).sd == pytest.approx(0.5 / width, rel=0.1)
    else:
        with pytest.raises(DensityError, match="flat"):
            nuts(model)
