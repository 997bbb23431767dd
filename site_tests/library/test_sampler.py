"""`nuts` from end to end, with its starts and its adaptation."""

import numpy as np
import pytest

from site_tests.support import posteriors
from varinf import DensityError, GradientError, Model, ModelError, eight_schools, nuts
from varinf.constraints import Positive, Real, Simplex
from varinf.logistic import logistic_regression
from varinf.quadrature import quadrature
from varinf.sampler.adaptation import rescaling
from varinf.shop import returns


def bowl(z):
    return -np.sum(z**2, axis=1) / 2


NORMAL = Model(bowl, 2, np.negative)


def two_modes(log_odds=0.0):
    def both(z):
        left, right = -((z + 8) ** 2) / 2, log_odds - (z - 8) ** 2 / 2
        total = np.logaddexp(left, right)
        return total[:, 0], 16 * np.exp(right - total) - 8 - z

    return Model(lambda z: both(z)[0], 1, value_and_gradient=both)


def assert_matches(chains, mean, sd):
    assert chains.converged, chains
    np.testing.assert_allclose((chains.mean - mean) / sd, 0, atol=0.1)
    np.testing.assert_allclose(chains.sd, sd, rtol=0.1)


@pytest.mark.shared
@pytest.mark.parametrize("name", posteriors.NAMES)
def test_reference_posteriors(posteriors_folder, name):
    reference = posteriors.load(posteriors_folder, name)
    chains = nuts(reference.model)
    draws = reference.reported(chains.draws).reshape(4000, -1)
    np.testing.assert_allclose((draws.mean(axis=0) - reference.mean) / reference.sd, 0, atol=0.1)
    tolerance = np.where(np.array(chains.names) == "tau", 0.2, 0.1)  # Its tail is heavy.
    assert np.all(np.abs(draws.std(axis=0) / reference.sd - 1) < tolerance)
    assert chains.r_hat.max() < 1.01
    assert chains.divergences <= 2
    assert chains.ess.min() / chains.steps.sum() > (0.02 if name == "eight_schools" else 0.2)


def test_returns_match_quadrature():
    delay, returned = returns(np.random.default_rng(42))
    log_joint, gradient = logistic_regression(np.column_stack([np.ones(40), delay]), returned)
    assert_matches(nuts(Model(log_joint, 2, gradient)), [-2.640, 0.595], [0.900, 0.186])


@pytest.mark.parametrize("dim", [5, 100])
def test_correlated_gaussians_with_scales_from_a_thousandth_to_ten_thousand(dim):
    rng = np.random.default_rng(0)
    rotation = np.linalg.qr(rng.standard_normal((dim, dim))).Q
    factor = np.geomspace(1e-3, 1e4, dim)[:, None] * rotation * np.geomspace(1, 1e-3, dim)
    sd, inverse = np.linalg.norm(factor, axis=1), np.linalg.inv(factor)
    mean = 30 * sd * rng.standard_normal(dim)
    model = Model(
        lambda z: bowl((z - mean) @ inverse.T), dim, lambda z: (mean - z) @ inverse.T @ inverse
    )
    assert_matches(nuts(model), mean, sd)


def test_a_poisson_rate_whose_input_overflows_at_the_usual_starts():
    # With a flat prior, exp(10,000 z) is Gamma(50, 1).
    model = Model(
        lambda z: 50e4 * z[:, 0] - np.exp(1e4 * z[:, 0]), 1, lambda z: 1e4 * (50 - np.exp(1e4 * z))
    )
    assert_matches(nuts(model), 3.902e-4, 0.1421e-4)


def test_constraints_autograd_and_arviz():
    import autograd.numpy as anp

    def log_density(rate, share):
        return 4 * anp.log(rate) - 2 * rate + anp.dot(anp.log(share), np.array([1.0, 2, 4]))

    chains = nuts(Model(log_density, parameters={"rate": Positive(), "share": Simplex(3)}))
    share = np.array([0.2, 0.3, 0.5])
    assert_matches(chains, [2.5, *share], np.sqrt([1.25, *(share * (1 - share) / 11)]))
    assert chains.unconstrained.shape == (4, 1000, 3)
    assert chains.to_arviz().posterior["share"].shape == (4, 1000, 3)


def test_rescaling_recovers_a_gaussian_from_few_draws():
    covariance = np.array([[4.0, 1.8], [1.8, 1.0]])
    u = np.random.default_rng(0).multivariate_normal([0, 0], covariance, (4, 15))
    change = rescaling(u, -u @ np.linalg.inv(covariance))
    np.testing.assert_allclose(change @ change.T, covariance, rtol=0.03)


def test_a_centred_hierarchy_in_large_units_has_no_mode_but_is_sampled():
    # θ ~ N(0, τ²), x ~ N(θ, 10,000²) and τ ~ half-normal(50,000). The usual starts have τ near 1.
    x = np.random.default_rng(0).normal(0, 3e4, 30)

    def both(tau, theta):
        offsets, misfits = theta / tau[:, None], (x - theta) / 1e4
        return bowl(offsets) + bowl(misfits) - 30 * np.log(tau) - (tau / 5e4) ** 2 / 2, {
            "tau": (-2 * bowl(offsets) - 30) / tau - tau / 5e4**2,
            "theta": misfits / 1e4 - offsets / tau[:, None],
        }

    def marginal(tau):
        variance = tau[:, 0] ** 2 + 1e8
        value = -x @ x / variance / 2 - 15 * np.log(variance) + bowl(tau / 5e4)
        return np.where(tau[:, 0] > 0, value, -np.inf)

    parameters = {"tau": Positive(), "theta": Real(30)}
    chains = nuts(Model(lambda **z: both(**z)[0], parameters=parameters, value_and_gradient=both))
    exact = quadrature(marginal, [(0, 1e5)])
    assert chains.converged, chains
    assert [chains.mean[0], chains.sd[0]] == pytest.approx(
        [*exact.mean, *exact.sd], abs=0.1 * exact.sd[0]
    )


def test_a_funnel_is_marked():
    chains = nuts(eight_schools.centred(), draws=300, warmup=150, acceptance=0.7)
    assert not chains.converged


def test_default_starts_expose_a_second_mode_unless_it_has_no_mass():
    assert nuts(two_modes(), draws=200).r_hat[0] > 1.5
    assert_matches(nuts(two_modes(log_odds=-40)), -8, 1)


def test_given_starts_are_used():
    assert nuts(two_modes(), draws=50, start=[7]).draws.min() > 0
    chains = nuts(two_modes(), chains=2, draws=50, start=[[-7], [1000]])
    assert chains.draws.mean(axis=(1, 2)) == pytest.approx([-8, 8], abs=1)


def test_seeds_and_progress():
    calls = []
    first = nuts(NORMAL, draws=50, warmup=40, progress=lambda *call: calls.append(call))
    assert np.array_equal(first.draws, nuts(NORMAL, draws=50, warmup=40).draws)
    assert not np.array_equal(first.draws, nuts(NORMAL, 1, draws=50, warmup=40).draws)
    assert calls == sorted(calls, key=lambda call: (call[0] == "sampling", call[1]))
    assert calls[-1] == ("sampling", 1)


@pytest.mark.parametrize(
    ("log_density", "gradient", "error", "cause"),
    [
        (lambda z: bowl(z[:, :1]), lambda z: -z * [1, 0], DensityError, r"flat.*involves z\[1\],"),
        (
            lambda z: -((z @ [1, 0.37]) ** 2) / 2,
            lambda z: -np.outer(z @ [1, 0.37], [1, 0.37]),
            DensityError,
            r"flat.*z\[0\], z\[1\]",
        ),
        (lambda z: -bowl(z), lambda z: z, DensityError, "keeps rising"),
        (lambda z: np.nan * bowl(z), np.negative, DensityError, "log density is nan"),
        (bowl, lambda z: np.nan * z, GradientError, "must be finite"),
        (bowl, lambda z: z, GradientError, "does not match"),
        (bowl, lambda z: -1.1 * z, GradientError, "does not match"),
        (bowl, np.zeros_like, GradientError, "does not match"),
    ],
)
def test_a_faulty_model_is_named(log_density, gradient, error, cause):
    with pytest.raises(error, match=cause):
        nuts(Model(log_density, 2, gradient))


def test_an_improper_posterior_with_a_peak_does_not_run_on():
    model = Model(lambda z: -np.log1p(z[:, 0] ** 2) / 4, 1, lambda z: -z / (1 + z**2) / 2)
    with pytest.raises(ModelError, match="improper"):
        nuts(model, chains=2)


def test_a_missing_constraint_is_marked():
    chains = nuts(Model(lambda z: np.log(z[:, 0]) - z[:, 0], 1, lambda z: 1 / z - 1), draws=300)
    assert chains.draws.min() > 0
    assert "diverged" in chains.problems[-1]


@pytest.mark.parametrize(
    "setting",
    [
        {"chains": 0},
        {"draws": 2.5},
        {"warmup": 3},
        {"acceptance": 1},
        {"max_depth": 0},
        {"start": [1, 2, 3]},
        {"start": np.zeros((3, 2))},
        {"start": [np.nan, 0]},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        nuts(NORMAL, **setting)
