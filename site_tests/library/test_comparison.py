import dataclasses
import pickle

import numpy as np
import pytest
from scipy import special

from site_tests.support import posteriors
from varinf import Chains, Fit, Model, Simplex, advi, compare, eight_schools, laplace, nuts, shop
from varinf.comparison.verdict import tail_findings
from varinf.gaussian import Gaussian
from varinf.logistic import logistic_regression
from varinf.message import Message


def kinds(comparison):
    return {finding.kind for finding in comparison.findings if finding.serious}


def gaussian(covariance):
    precision = np.linalg.inv(covariance)
    return Model(
        lambda z: -0.5 * np.sum(z @ precision * z, axis=1), len(precision), lambda z: -z @ precision
    )


def equicorrelated(dim, rho):
    return rho + (1 - rho) * np.eye(dim)


def mixture(weights, centres, sd=1.0):
    centres = np.array(centres, dtype=float).reshape(len(weights), -1)

    def terms(z):
        return np.log(weights) - 0.5 * np.sum(((z[:, None] - centres) / sd) ** 2, axis=2)

    return Model(
        lambda z: special.logsumexp(terms(z), axis=1),
        centres.shape[1],
        lambda z: (special.softmax(terms(z), axis=1) @ centres - z) / sd**2,
    )


def exact_chains(model, mean, covariance, seed=0, draws=1000):
    """Independent draws, which stand in for a perfect sampler."""
    rng = np.random.default_rng(seed)
    factor = np.linalg.cholesky(covariance)
    return Chains(mean + rng.standard_normal((4, draws, model.dim)) @ factor.T, model.names)


@pytest.fixture(scope="module")
def returns():
    delay, returned = shop.returns(np.random.default_rng(42))
    log_joint, gradient = logistic_regression(np.column_stack([np.ones(40), delay]), returned)
    model = Model(log_joint, 2, gradient, names=["intercept", "<slope>"])
    return model, nuts(model)


@pytest.mark.parametrize("seed", range(3))
def test_mean_field_is_flagged_and_full_rank_cleared_on_the_same_chains(returns, seed):
    model, chains = returns
    narrow = compare(advi(model, "mean-field", seed), chains, seed)
    assert {"sd", "correlation"} <= kinds(narrow) <= {"sd", "correlation", "tails"}
    assert narrow.sampler_trusted
    assert narrow.sd_ratio == pytest.approx([0.382 / 0.900, 0.079 / 0.186], rel=0.1)
    assert narrow.most_correlated == (0, 1)
    assert narrow.sampler_correlation[0, 1] == pytest.approx(-0.904, abs=0.02)
    assert compare(advi(model, "full-rank", seed), chains, seed).trusted


def test_the_verdict_prints_escapes_and_translates(returns):
    model, chains = returns
    comparison = compare(advi(model), chains)
    assert "Do not trust this fit." in repr(comparison)
    assert max(map(len, repr(comparison).splitlines())) <= 70
    assert "<slope>" not in comparison._repr_html_()
    assert "mode that no start found" in comparison.verdict
    assert comparison.verdict.translated({"Do not trust this fit.": "No."}).startswith("No. The")
    assert pickle.loads(pickle.dumps(comparison.findings)) == comparison.findings


def test_a_laplace_fit_of_a_skewed_posterior_has_the_wrong_mean(returns):
    model, chains = returns
    assert "mean" in kinds(compare(laplace(model), chains))


def test_centred_eight_schools_is_flagged_even_beside_a_sound_sampler():
    sound = nuts(eight_schools.non_centred())
    model = eight_schools.centred()
    chains = Chains(eight_schools.to_centred(sound.draws), model.names)
    for family in ["mean-field", "full-rank"]:
        for seed in range(3):
            comparison = compare(advi(model, family, seed), chains, seed)
            assert comparison.sampler_trusted
            assert "sd" in kinds(comparison)
            assert "mode" not in kinds(comparison)
            assert comparison.sd_ratio[1] < 0.7


def test_the_sampler_is_not_trusted_on_centred_eight_schools():
    model = eight_schools.centred()
    comparison = compare(advi(model), nuts(model, draws=250, warmup=100, acceptance=0.8))
    assert "sampler" in kinds(comparison)
    assert not comparison.sampler_trusted


def test_a_fit_that_straddles_two_modes_is_told_so():
    model = mixture([0.6, 0.4], [-4, 4])
    wide = Fit(model, Gaussian(np.array([-0.4]), np.array([3.4])), "mean-field", -0.9, 0, True)
    assert "mode" in kinds(compare(wide, exact_chains(model, -4, [[1]])))


def test_a_difference_within_the_noise_is_only_a_remark():
    model = gaussian(np.eye(1))
    draws = exact_chains(model, 0, [[1]], draws=250).draws
    comparison = compare(advi(model), Chains(draws - draws.mean() + 0.12, model.names))
    assert comparison.trusted
    assert [finding.kind for finding in comparison.findings] == ["borderline"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("centres", "sd"),
    [([-4, 4], 1), ([0, 60], 1), ([5e4, 9e4], 1e3), ([0.01, 0.03], 1e-3), ([[1] * 5, [7] * 5], 1)],
)
def test_a_missed_mode_is_found_even_if_the_chains_miss_it_too(centres, sd, seed):
    model = mixture([0.7, 0.3], centres, sd)
    here, there = np.reshape(centres, (2, -1))
    chains = exact_chains(model, here, sd**2 * np.eye(model.dim), seed)
    comparison = compare(advi(model, seed=seed, start=here), chains, seed, draws=4000)
    assert kinds(comparison) - {"tails"} == {"mode"}
    assert comparison.other_mode.mean == pytest.approx(there, abs=0.1 * sd)
    assert comparison.other_mode.elbo - comparison.fit.elbo == pytest.approx(
        np.log(3 / 7), abs=0.05
    )


def test_a_mode_of_negligible_mass_is_let_go():
    model = mixture([1, 1e-6], [0, 12])
    assert compare(advi(model, start=[0]), exact_chains(model, 0, [[1]])).trusted


def test_two_peaks_under_one_gaussian_are_the_wrong_shape():
    model = mixture([0.5, 0.5], [-3, 3])
    rng = np.random.default_rng(0)
    chains = Chains(rng.normal(rng.choice([-3, 3], (4, 1000, 1))), model.names)
    matched = Fit(model, Gaussian(np.zeros(1), np.sqrt([10.0])), "mean-field", 0, 0, True)
    assert kinds(compare(matched, chains)) - {"mode"} == {"shape"}


@pytest.mark.parametrize("seed", range(4))
def test_noise_raises_no_alarm_among_fifty_parameters(seed):
    scales = np.logspace(-3, 4, 50)
    covariance = equicorrelated(50, 0.5) * np.outer(scales, scales)
    model = gaussian(covariance)
    chains = exact_chains(model, 0, covariance, seed, draws=250)
    comparison = compare(advi(model, "full-rank", seed), chains, seed, draws=4000)
    assert comparison.trusted, comparison.verdict


def test_the_default_sampler_clears_a_right_fit_and_reports_progress():
    stages = {}
    comparison = compare(advi(gaussian(np.eye(50))), progress=stages.__setitem__)
    assert comparison.trusted, comparison.verdict
    assert stages == dict.fromkeys(["warm-up", "sampling", "other starts", "weighing draws"], 1)


@pytest.mark.parametrize("seed", range(3))
def test_a_close_call_is_settled_by_more_draws(seed):
    # The shift is beyond the tolerance of 0.1 sd, by about the noise of 4,000 draws.
    shifted = Fit(
        gaussian(np.eye(1)), Gaussian(np.array([0.145]), np.ones(1)), "laplace", 0, 0, True
    )
    assert kinds(compare(shifted, seed=seed)) == {"mean"}


def test_many_slight_correlations_add_up():
    covariance = equicorrelated(30, 0.1)
    model = gaussian(covariance)
    comparison = compare(advi(model), exact_chains(model, 0, covariance))
    assert comparison.sd_ratio.min() > 0.9
    assert "weighted sum" in comparison.findings[0].message
    assert not comparison.trusted


def test_a_simplex_is_cleared_although_its_covariance_is_singular():
    counts = np.array([200.0, 300, 500])
    model = Model(
        lambda w: np.log(w) @ (counts - 1),
        gradient=lambda w: {"w": (counts - 1) / w},
        parameters={"w": Simplex(3)},
    )
    chains = Chains(np.random.default_rng(0).dirichlet(counts, (4, 1000)), model.names)
    assert compare(advi(model, "full-rank"), chains).trusted


def test_an_unconverged_fit_is_flagged_even_if_it_looks_right():
    model = gaussian(np.eye(1))
    fit = dataclasses.replace(advi(model), converged=False, reason=Message("It ran out of steps."))
    comparison = compare(fit, exact_chains(model, 0, [[1]]))
    assert kinds(comparison) == {"unconverged"}
    assert "It ran out of steps." in comparison.verdict
    assert comparison.most_correlated is None


def test_a_fit_that_overflows_still_gets_a_verdict():
    model = eight_schools.centred()
    fit = Fit(model, Gaussian(np.zeros(10), np.full(10, 1e4)), "mean-field", np.nan, np.nan, False)
    assert "did not converge" in repr(compare(fit, exact_chains(model, 0, np.eye(10))))


@pytest.mark.parametrize("fault", ["short", "stuck", "diverging"])
def test_an_unreliable_sampler_confirms_nothing(fault):
    model = gaussian(np.eye(2))
    draws = exact_chains(model, 0, np.eye(2)).draws
    chains = {
        "short": Chains(draws[:, :20], model.names),
        "stuck": Chains(draws * 0, model.names),
        "diverging": Chains(draws, model.names, diverging=draws[..., 0] > 2),
    }[fault]
    comparison = compare(advi(model), chains)
    assert kinds(comparison) == {"sampler"}
    assert "is unknown" in repr(comparison)


def test_a_high_pareto_k_of_nearly_constant_weights_decides_nothing():
    tail = np.random.default_rng(0).pareto(1, 4000)
    assert not tail_findings(1.0, np.log1p(1e-5 * tail), confirmed=False)[0].serious
    assert tail_findings(1.0, np.log1p(tail), confirmed=False)[0].serious


def test_bad_input_is_named(returns):
    model, chains = returns
    fit = advi(gaussian(np.eye(2)))
    with pytest.raises(ValueError, match="intercept"):
        compare(fit, chains)
    with pytest.raises(TypeError, match="is a Model"):
        compare(model)
    with pytest.raises(TypeError, match="ndarray"):
        compare(fit, chains.draws)
    with pytest.raises(ValueError, match="but is 10"):
        compare(fit, draws=10)


@pytest.mark.shared
@pytest.mark.parametrize("name", [name for name in posteriors.NAMES if "schools" not in name])
def test_full_rank_fits_of_the_reference_posteriors_are_cleared(posteriors_folder, name):
    comparison = compare(advi(posteriors.load(posteriors_folder, name).model, "full-rank"))
    assert comparison.trusted, comparison.verdict


def test_a_mean_field_fit_is_quoted_with_no_correlation_at_all():
    comparison = compare(advi(gaussian([[1, 0.9999], [0.9999, 1]])), draws=1000)
    (finding,) = (each for each in comparison.findings if each.kind == "correlation")
    assert "but 0.0000" in finding.message
    assert comparison.fit_correlation == pytest.approx(np.eye(2), abs=1e-12)


def test_the_weights_of_a_simplex_stay_correlated_under_mean_field():
    model = Model(
        lambda w: 20 * np.log(w).sum(axis=1),
        gradient=lambda w: {"w": 20 / w},
        parameters={"w": Simplex(3)},
    )
    assert compare(advi(model)).fit_correlation[0, 1] == pytest.approx(-0.5, abs=0.05)
