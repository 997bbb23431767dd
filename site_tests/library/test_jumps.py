"""advi on densities with a jump, and on continuous ones that only look as if they had one."""

import autograd.numpy as np
import pytest

from varinf import Model, Positive, advi

families = pytest.mark.parametrize("family", ["mean-field", "full-rank"])


def bowl(z):
    return -np.sum(z**2, axis=1) / 2


@families
@pytest.mark.parametrize(("size", "place"), [(3, 0), (0.2, 0), (-2, 1), (-1e10, -1)])
@pytest.mark.parametrize("dim", [1, 30])
def test_a_jump_is_not_converged(dim, size, place, family):
    model = Model(lambda z: bowl(z) + size * (z[:, 0] > place), dim)
    for seed in range(3):
        fit = advi(model, family, seed)
        assert not fit.converged
        assert f"jumps by {abs(size):.2g} near z[0] = " in fit.reason


def test_a_jump_in_a_skewed_density_is_located_on_the_constrained_scale():
    model = Model(lambda rate: np.log(rate) - rate + (rate > 2), parameters={"rate": Positive()})
    assert "jumps by 1 near rate = 2." in advi(model).reason


@families
@pytest.mark.parametrize(
    "extra",
    [
        lambda z: -20 * np.abs(z - 0.1),
        lambda z: -np.sqrt(np.abs(z)) / 5,
        lambda z: np.tanh(3 * z),
        lambda z: 5.0 * (z > 8),
    ],
    ids=["kink", "cusp", "slope", "out of reach"],
)
def test_a_density_that_is_continuous_where_q_draws_converges(extra, family):
    fit = advi(Model(lambda z: bowl(z) + extra(z[:, 0]), 2), family)
    assert fit.converged, fit.reason
