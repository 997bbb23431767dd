"""The stochastic loop on the shop's returns, against independently computed results."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from varinf import logistic
from varinf.convergence import ess
from varinf.estimators import elbo_terms, reparameterised, score_function, score_with_baseline
from varinf.metropolis import metropolis
from varinf.quadrature import quadrature
from varinf.shop import returns
from varinf.stochastic import minibatch, stochastic_vi

DELAY, RETURNED = returns(np.random.default_rng(42))
DATA = np.column_stack([np.ones(40), DELAY]), RETURNED
LOG_JOINT, GRADIENT = logistic.logistic_regression(*DATA)
VALUES = logistic.log_prior, logistic.log_likelihood
GRADIENTS = logistic.log_prior_gradient, logistic.log_likelihood_gradient
BEST_ELBO = -26.681


def elbo(phi):
    noise = quadrature(lambda e: -0.5 * (e**2).sum(axis=1), [(-7, 7)] * 2, points=40)
    return noise.weights @ elbo_terms(LOG_JOINT, phi, noise.points)


def test_the_returns_program():
    rng = np.random.default_rng(42)
    assert returns(rng)[1].sum() == 19
    m, log_s = stochastic_vi(GRADIENT, 2, rng)[-1]
    assert_allclose([m, np.exp(log_s)], [[-2.541, 0.581], [0.379, 0.077]], atol=5e-4)

    chain, accepted = metropolis(LOG_JOINT, [0, 0], 20_000, 0.25, rng)
    chain = chain[2000:]
    assert_allclose([chain.mean(0), chain.std(0)], [[-2.698, 0.605], [0.915, 0.191]], atol=5e-4)
    assert_allclose([np.corrcoef(chain.T)[0, 1], accepted], [-0.90, 0.35], atol=5e-3)
    assert [ess(column) for column in chain.T] == pytest.approx([120, 150], abs=3)


@pytest.mark.parametrize(
    ("estimator", "model"), [(reparameterised, GRADIENT), (score_with_baseline, LOG_JOINT)]
)
def test_reaches_the_best_mean_field_fit(estimator, model):
    rng = np.random.default_rng(0)
    phi = stochastic_vi(model, 2, rng, estimator=estimator, steps=2000, draws=50)[-1]
    assert elbo(phi) == pytest.approx(BEST_ELBO, abs=0.02)
    assert_allclose([phi[0], np.exp(phi[1])], [[-2.545, 0.579], [0.382, 0.079]], rtol=0.06)


def test_the_plain_score_function_gets_there_with_many_draws():
    rng = np.random.default_rng(0)
    path = stochastic_vi(LOG_JOINT, 2, rng, estimator=score_function, draws=500)
    assert elbo(path[-200:].mean(axis=0)) == pytest.approx(BEST_ELBO, abs=0.05)


@pytest.mark.parametrize(
    ("estimator", "parts"), [(reparameterised, GRADIENTS), (score_with_baseline, VALUES)]
)
def test_minibatches_reach_the_same_fit(estimator, parts):
    rng = np.random.default_rng(0)
    path = stochastic_vi(minibatch(*parts, DATA, 10, rng), 2, rng, estimator=estimator, steps=3000)
    assert elbo(path[-1000:].mean(axis=0)) == pytest.approx(BEST_ELBO, abs=0.03)


def test_a_minibatch_of_every_row_is_exact():
    w, rng = np.array([[0.5, -0.2]]), np.random.default_rng(0)
    assert_allclose(minibatch(*VALUES, DATA, 40, rng)(w), LOG_JOINT(w))


def test_the_path_begins_at_the_start():
    start = np.array([[1.0, 2.0], [-3.0, -4.0]])
    path = stochastic_vi(GRADIENT, 2, np.random.default_rng(0), steps=3, start=start)
    assert path.shape == (4, 2, 2)
    assert_allclose(path[0], start)


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (LOG_JOINT, {"draws": 2}, "needs the log joint's gradient"),
        (GRADIENT, {"estimator": score_function}, "needs the log joint,"),
        (GRADIENT, {"steps": 0}, "steps must be positive"),
        (GRADIENT, {"step_size": np.nan}, "step_size"),
        (GRADIENT, {"start": np.zeros(2)}, r"shape \(2, 2\)"),
    ],
)
def test_bad_input_is_named(model, options, cause):
    with pytest.raises(ValueError, match=cause):
        stochastic_vi(model, 2, np.random.default_rng(0), **options)


def test_a_nan_gradient_stops_the_loop():
    with pytest.raises(FloatingPointError, match="not finite in step 1"):
        stochastic_vi(lambda z: z * np.nan, 2, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("data", "size", "cause"), [(DATA, 41, "is 41"), ((DELAY, RETURNED[1:]), 5, r"\[40, 39\]")]
)
def test_a_bad_minibatch_is_named(data, size, cause):
    with pytest.raises(ValueError, match=cause):
        minibatch(*VALUES, data, size, np.random.default_rng(0))
