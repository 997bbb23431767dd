import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats

from varinf import advi
from varinf.regression import FAMILIES, Priors, Regression
from varinf.regression.separation import separating_predictors


def simulate(family, rows=200, seed=0):
    rng = np.random.default_rng(seed)
    x = np.column_stack([rng.normal(50, 10, rows), rng.random(rows) < 0.3])
    eta = x @ [0.05, -0.7] - 2
    y = {
        "linear": rng.normal(eta, 0.5),
        "logistic": rng.random(rows) < special.expit(eta),
        "poisson": rng.poisson(np.exp(eta)),
    }[family]
    return x, y.astype(float)


def log_joint(family, x, y, z, centre):
    """The model as the manual states it, row by row, from SciPy's distributions."""
    slopes, unit = z[1:3], y.std(ddof=1) if family == "linear" else 1
    at_average = z[0] + (0 if centre else x.mean(axis=0) @ slopes)
    eta = at_average + (x - x.mean(axis=0)) @ slopes
    middle = {"linear": y.mean(), "logistic": 0, "poisson": np.log(abs(y.mean()))}[family]
    total = stats.norm.logpdf(at_average, middle, 3 * unit)
    total += stats.norm.logpdf(slopes, 0, 2 * unit / np.array([x[:, 0].std(ddof=1), 1])).sum()
    if family == "linear":
        return total + stats.norm.logpdf(y, eta, z[3]).sum() + stats.expon.logpdf(z[3], 0, unit / 2)
    rows = (
        stats.poisson(np.exp(eta)) if family == "poisson" else stats.bernoulli(special.expit(eta))
    )
    return total + rows.logpmf(y).sum()


@pytest.mark.parametrize("centre", [False, True])
@pytest.mark.parametrize("family", FAMILIES)
def test_the_density_is_the_stated_one_with_its_constants(family, centre):
    x, y = simulate(family, rows=5000)
    model = Regression(family, x, y, Priors(3, 2, 0.5)).model(centre=centre)
    u = np.random.default_rng(1).normal(size=(3, model.dim))
    stretch = (model.constrain(u + 1e-4) - model.constrain(u - 1e-4)) / 2e-4
    expected = [log_joint(family, x, y, z, centre) for z in model.constrain(u)]
    assert model.log_density(u) == pytest.approx(expected + np.log(stretch).sum(axis=1), abs=1e-5)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_gradient_matches_finite_differences(family):
    model = Regression(family, *simulate(family)).model()
    u, steps = np.random.default_rng(1).normal(size=model.dim), 1e-5 * np.eye(model.dim)
    slopes = (model.log_density(u + steps) - model.log_density(u - steps)) / 2e-5
    assert model.gradient(u[None])[0] == pytest.approx(slopes, abs=1e-6)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.sampled_from(FAMILIES), st.integers(-12, 12), st.integers(-12, 12))
def test_units_change_no_conclusion(family, x_power, y_power):
    x, y = simulate(family)
    x_unit, y_unit = 10.0**x_power, 10.0**y_power if family == "linear" else 1
    plain = advi(Regression(family, x, y).model(), "full-rank")
    scaled = advi(Regression(family, x * [x_unit, 1], y * y_unit).model(), "full-rank")
    units = y_unit * np.array([1, 1 / x_unit, 1, 1])[: len(plain.mean)]
    assert scaled.converged
    assert scaled.mean / units == pytest.approx(plain.mean, rel=1e-3)
    assert scaled.sd / units == pytest.approx(plain.sd, rel=1e-2)


@pytest.mark.parametrize("family", FAMILIES)
def test_working_memory_does_not_grow_with_the_rows(family):
    peaks = []
    for rows in (10_000, 100_000):
        model, u = Regression(family, *simulate(family, rows)).model(), np.zeros((64, 4))
        model.gradient(u[:, : model.dim])
        tracemalloc.start()
        model.gradient(u[:, : model.dim])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_a_subsample_keeps_the_priors():
    whole = Regression("poisson", *simulate("poisson"))
    part = whole.subsample(20)
    assert part.standard.shape == (20, 3)
    assert len(whole.y) == 200
    assert part.prior_mean[0] == np.log(whole.y.mean())


def separable(family, x, y):
    """By linear programming: can some direction help a row and harm none?"""
    x = np.column_stack([np.ones(len(y)), x])
    fixed = (y > 0) & (family == "poisson")
    harm = np.where(y[:, None] == 0, x, -x)[~fixed]
    best = optimize.linprog(
        harm.sum(axis=0), harm, np.zeros(len(harm)), x[fixed], np.zeros(fixed.sum()), (-1, 1)
    )
    return best.fun < -1e-7


@pytest.mark.parametrize("family", ["logistic", "poisson"])
def test_separation_agrees_with_linear_programming(family):
    found = []
    for seed in range(80):
        rng = np.random.default_rng(seed)
        group = np.arange(18) % 3
        x = np.column_stack([rng.normal(size=(18, 2)), group == 1, group == 2])
        chance = special.expit(x @ [1.0, -1, 0.5, 0.5] - 0.5)
        y = 1.0 * (rng.random(18) < chance if family == "logistic" else rng.poisson(chance))
        found.append(bool(separating_predictors(Regression(family, x, y))))
        assert found[-1] == separable(family, x, y), seed
    assert 5 < sum(found) < 75


def test_separation_names_the_predictor():
    x = np.random.default_rng(0).normal(size=(300, 3))
    assert separating_predictors(Regression("logistic", x, x[:, 1] > 0.2)) == [1]


@pytest.mark.parametrize(
    ("family", "x", "y", "cause"),
    [
        ("probit", [[1], [2]], [0, 1], "probit"),
        ("linear", [1, 2], [0, 1], r"\(N, P\)"),
        ("linear", [[1], [np.nan]], [0, 1], "finite"),
        ("linear", [[1], [1]], [0, 1], "constant"),
        ("linear", [[1], [2], [4]], [2, 4, 8], "exactly"),
        ("logistic", [[1], [2]], [0, 2], "holds 2"),
        ("poisson", [[1], [2]], [0, 0.5], "holds 0.5"),
        ("poisson", [[1], [2]], [0, 0], "always 0"),
    ],
)
def test_bad_input_names_its_cause(family, x, y, cause):
    with pytest.raises(ValueError, match=cause):
        Regression(family, x, y).model()


@pytest.mark.parametrize("family", ["linear", "logistic", "poisson"])
def test_a_fit_survives_pickling(family):
    x = np.random.default_rng(0).normal(size=(40, 2))
    fit = advi(Regression(family, x, np.arange(40) % 2).model())
    copy = pickle.loads(pickle.dumps(fit))
    assert np.array_equal(copy.log_weights(50), fit.log_weights(50))
