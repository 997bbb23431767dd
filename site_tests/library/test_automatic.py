"""advi and laplace against known answers, and on models that cannot be fitted."""

import autograd.numpy as anp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from site_tests.support import hard_posteriors as hard
from site_tests.support import posteriors
from varinf import (
    DensityError,
    GradientError,
    Model,
    Ordered,
    Positive,
    advi,
    eight_schools,
    laplace,
    shop,
)
from varinf.automatic.lbfgs import maximise
from varinf.logistic import logistic_regression
from varinf_live.data import wells

FAMILIES = ["mean-field", "full-rank"]
each_family = pytest.mark.parametrize("family", FAMILIES)
each_fitter = pytest.mark.parametrize(
    "fitter",
    [advi, lambda model: advi(model, "full-rank"), laplace],
    ids=[*FAMILIES, "laplace"],
)


def bowl(z):
    return -(z**2).sum(axis=1) / 2


def gamma(a=3, b=2):
    return Model(
        lambda rate: (a - 1) * np.log(rate) - b * rate,
        gradient=lambda rate: {"rate": (a - 1) / rate - b},
        parameters={"rate": Positive()},
    )


def assert_right(fit, mean, sd):
    assert fit.converged, fit.reason
    np.testing.assert_array_less(np.abs(fit.mean - mean) / sd, 0.1)
    if fit.family != "mean-field":
        np.testing.assert_allclose(fit.sd, sd, rtol=0.15)


@pytest.mark.shared
@each_family
@pytest.mark.parametrize("autograd", [False, True])
@pytest.mark.parametrize("name", posteriors.NAMES[:4])
def test_reference_posteriors_over_five_seeds(posteriors_folder, name, autograd, family):
    truth = posteriors.load(posteriors_folder, name, autograd)
    for seed in range(5):
        assert_right(advi(truth.model, family, seed), truth.mean, truth.sd)


@pytest.mark.shared
def test_exact_draws_of_eight_schools_match_the_reference(posteriors_folder):
    truth = posteriors.load(posteriors_folder, "eight_schools")
    draws, _ = eight_schools.exact(100_000, np.random.default_rng(0))
    np.testing.assert_array_less(np.abs(draws.mean(axis=0) - truth.mean) / truth.sd, 0.04)
    np.testing.assert_allclose(draws.std(axis=0), truth.sd, rtol=0.04)


@each_family
@pytest.mark.parametrize(
    "case",
    [
        hard.hundred_parameters,
        hard.linear,
        hard.precise_linear,
        hard.poisson,
        hard.student,
        hard.double_exponential,
        hard.dirichlet,
        hard.centred_groups,
    ],
)
def test_hard_posteriors(case, family):
    model, mean, sd = case()
    for seed in range(3):
        assert_right(advi(model, family, seed), mean, sd)


def test_a_hundred_thousand_rows():
    model, mean, sd = hard.many_rows(dim=2)
    assert_right(advi(model, "full-rank"), mean, sd)


def test_a_thousand_parameters():
    model, mean, sd = hard.centred_groups(1000)
    assert_right(advi(model), mean, sd)


def test_the_best_gaussian_for_a_cauchy():
    model, centre, scale = hard.cauchy()
    fit = advi(model)
    noise = stats.norm.ppf((np.arange(20_000) + 0.5) / 20_000)
    best = optimize.minimize_scalar(
        lambda s: np.log1p((s * noise) ** 2).mean() - np.log(s), bounds=(0.1, 10)
    )
    assert_right(fit, centre, scale)
    np.testing.assert_allclose(fit.sd, best.x * scale, rtol=0.08)


@given(
    log_sd=st.tuples(st.floats(-3, 4), st.floats(-3, 4)),
    distance=st.floats(-1e6, 1e6),
    rho=st.floats(-0.9999, 0.9999),
)
def test_a_gaussian_in_any_units_is_fitted_as_theory_says(log_sd, distance, rho):
    sd = 10.0 ** np.array(log_sd)
    model, mean, _ = hard.gaussian(sd * [distance, 3], sd, np.array([[1, rho], [rho, 1]]))
    kept = np.sqrt(1 - rho**2)
    log_evidence = np.log(2 * np.pi * sd.prod() * kept)
    for fit in [advi(model), advi(model, "full-rank"), laplace(model)]:
        share = kept if fit.family == "mean-field" else 1
        assert_right(fit, mean, sd)
        np.testing.assert_allclose(fit.sd, share * sd, rtol=0.02)
        assert fit.elbo == pytest.approx(log_evidence + np.log(share), abs=0.003)


@pytest.mark.parametrize(
    ("family", "elbo", "mean", "sd"),
    [
        ("mean-field", -26.681, [-2.545, 0.579], [0.382, 0.079]),
        ("full-rank", -25.850, [-2.636, 0.594], [0.873, 0.180]),
    ],
)
def test_the_returns_reach_the_best_elbo(family, elbo, mean, sd):
    delay, returned = shop.returns(np.random.default_rng(42))
    log_joint, gradient = logistic_regression(np.column_stack([delay**0, delay]), returned)
    for seed in range(5):
        fit = advi(Model(log_joint, 2, gradient), family, seed)
        assert fit.elbo == pytest.approx(elbo, abs=0.01)
        np.testing.assert_allclose([fit.mean, fit.sd], [mean, sd], rtol=0.04)


def test_the_elbo_is_unbiased_and_its_error_is_the_right_size():
    scores = []
    for seed in range(40):
        fit = advi(gamma(), seed=seed)
        (m,), (s,) = fit.q.mean, fit.q.sd
        exact = 3 * m - 2 * np.exp(m + s**2 / 2) + stats.norm.entropy(scale=s)
        scores.append((fit.elbo - exact) / fit.elbo_error)
    assert abs(np.mean(scores)) < 0.5
    assert 0.7 < np.std(scores) < 1.4


def test_eight_schools_needs_no_mode_and_prefers_the_non_centred_form():
    for family in FAMILIES:
        centred = advi(eight_schools.centred(), family)
        non_centred = advi(eight_schools.non_centred(), family)
        assert centred.converged and non_centred.converged
        assert centred.elbo + 1 < non_centred.elbo < -31.311 < non_centred.elbo + 0.32
    assert "No smooth peak" in laplace(eight_schools.centred()).reason


def test_laplace_on_the_wells_is_the_maximum_likelihood_fit():
    data = wells.load()
    inputs = np.column_stack([np.ones(3020), data.distance / 100, data.arsenic])
    log_joint, gradient = logistic_regression(inputs, data.switched, prior_sd=1e4)
    fit = laplace(Model(log_joint, 3, gradient))
    np.testing.assert_allclose(fit.mean, [0.003, -0.897, 0.461], atol=5e-4)
    weights = 0.25 / np.cosh(inputs @ fit.mean / 2) ** 2
    wanted = np.linalg.inv(inputs.T * weights @ inputs)
    np.testing.assert_allclose(fit.q.covariance, wanted, rtol=1e-4, atol=1e-8)


@each_family
def test_the_start_chooses_the_mode(family):
    model = Model(lambda z: anp.logaddexp(bowl(z - 6), bowl(z + 6)), dim=2)
    for side in (-1, 1):
        assert_right(advi(model, family, start=[side, side]), 6 * side, 1)
        assert_right(laplace(model, start=[side, side]), 6 * side, 1)


def test_a_fit_describes_its_own_draws():
    model = Model(
        lambda a, b: bowl(a - 1) + 4 * anp.log(b) - b - (b - a[:, 0]) ** 2,
        parameters={"a": Ordered(2), "b": Positive()},
    )
    fit = advi(model, "full-rank")
    draws = fit.sample(200_000, seed=1)
    np.testing.assert_allclose(fit.mean, draws.mean(axis=0), atol=0.01)
    np.testing.assert_allclose(fit.sd, draws.std(axis=0), rtol=0.02)
    assert fit.log_weights(50_000).mean() == pytest.approx(fit.elbo, abs=0.02)
    u = fit.q.sample(3, np.random.default_rng(0))
    wanted = stats.multivariate_normal(fit.q.mean, fit.q.covariance).logpdf(u)
    np.testing.assert_allclose(fit.q.log_density(u), wanted)
    assert fit.to_arviz(10).posterior["a"].shape == (1, 10, 2)


def test_a_fit_repeats_prints_and_reports_progress():
    fractions = []
    fit = advi(gamma(), progress=lambda stage, fraction: fractions.append(fraction))
    assert fit.elbo == advi(gamma()).elbo != advi(gamma(), seed=1).elbo
    assert fractions == sorted(fractions) and fractions[-1] == 1
    assert repr(fit).splitlines()[1] == "Mean-field fit, converged"
    assert '<th scope="row">rate</th>' in fit._repr_html_()


COLLINEAR = np.random.default_rng(0).normal(size=(20, 2)) @ [[1, 0, 0.3], [0, 1, 2]]


@each_fitter
@pytest.mark.parametrize(
    ("log_density", "dim", "words"),
    [
        (lambda z: -(z[:, 0] ** 2), 2, "along a direction that involves z[1],"),
        (lambda z: np.zeros(len(z)), 1, "flat"),
        (lambda z: -((z[:, 0] + z[:, 1] - 3) ** 2) - z[:, 2] ** 2, 3, "involves z[0], z[1], so"),
        (lambda z: bowl(anp.dot(z, COLLINEAR.T) - 1), 3, "flat"),
        (lambda z: -bowl(z), 2, "improper"),
        (lambda z: z[:, 0] - z[:, 1] ** 2, 2, "improper"),
        (lambda z: -anp.log1p(z[:, 0] ** 2) / 2, 1, "improper"),
        (lambda z: anp.log(z[:, 0]) - z[:, 0], 1, "declare a constraint"),
    ],
)
def test_a_hopeless_posterior_is_marked_as_failed(fitter, log_density, dim, words):
    fit = fitter(Model(log_density, dim))
    assert not fit.converged
    assert words in fit.reason
    assert "NOT CONVERGED" in repr(fit)


@each_fitter
@pytest.mark.parametrize(
    "gradient",
    [
        lambda z: z,
        lambda z: 0 * z,
        lambda z: -z * [1, 1.03],
        lambda z: 0.1 - z,
        lambda z: z * np.nan,
    ],
)
def test_a_wrong_gradient_is_an_error(fitter, gradient):
    with pytest.raises(GradientError, match=r"z\[\d\]"):
        fitter(Model(bowl, 2, gradient))


@each_fitter
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_density_that_is_never_finite_is_an_error(fitter, value):
    with pytest.raises(DensityError, match=f"log density is {value} at"):
        fitter(Model(lambda z: bowl(z) + value, 2))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"family": "fullrank"}, "is 'fullrank'"),
        ({"start": [1, 2]}, r"shape \(2,\)"),
        ({"start": {"rate": -1}}, "obey the constraints"),
        ({"start": {"scale": 1}}, "keys"),
    ],
)
def test_bad_arguments_are_named(arguments, words):
    with pytest.raises(ValueError, match=words):
        advi(gamma(), **arguments)


def test_a_bare_function_is_not_a_model():
    with pytest.raises(TypeError, match=r"Model\(log_density"):
        advi(bowl)


def test_lbfgs_follows_a_curved_valley():
    def function(x):
        return -optimize.rosen(x), -optimize.rosen_der(x)

    start = np.array([-1.2, 1, 0.5])
    top, _ = maximise(function, start, function(start), tolerance=1e-14, most_steps=200)
    np.testing.assert_allclose(top, 1, atol=1e-5)


def test_many_correlated_parameters_far_away_need_no_full_curvature():
    model, mean, sd = hard.scaled_gaussian(410, rho=0.8)
    assert_right(advi(model), mean, sd)
