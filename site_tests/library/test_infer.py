"""`infer` is right when it says so, and all that follows a fit agrees with an oracle."""

import signal
import subprocess
import sys

import arviz
import autograd.numpy as np
import numpy
import pandas
import pytest
from scipy import stats

from site_tests.support import model_functions, unseen_models
from varinf import (
    DensityError,
    GradientError,
    Model,
    ModelError,
    Posterior,
    ShapeError,
    advi,
    compare,
    deterministic,
    eight_schools,
    factor,
    infer,
    sample,
)
from varinf import distributions as dist
from varinf.quadrature import quadrature

X = numpy.linspace(-1, 2, 30)
Y = 1 + 2 * X + numpy.random.default_rng(0).normal(size=30)
# Gaussian through and through, so everything has a closed form.
DESIGN = numpy.column_stack([X**0, X])
COVARIANCE = numpy.linalg.inv(DESIGN.T @ DESIGN + numpy.eye(2) / 9)
MEAN = COVARIANCE @ DESIGN.T @ Y


def line(x, y=None):
    beta = sample("beta", dist.Normal(0, 3).expand([2]))
    sample("y", dist.Normal(deterministic("mean", beta[0] + beta[1] * x), 1), obs=y)


@pytest.fixture(scope="module")
def posterior():
    return infer(Model.from_function(line, X, y=Y))


@pytest.mark.shared
@pytest.mark.parametrize("name", sorted(model_functions.MODELS.keys() - {"irt", "volatility"}))
def test_reference_posteriors_are_trusted_and_right(posteriors_folder, name):
    data, reference = model_functions.case(posteriors_folder, name)
    for seed in range(2):
        found = infer(model_functions.in_varinf(name, data), seed)
        mean_error, sd_error = model_functions.errors(found, reference)
        assert found.trusted and mean_error < 0.2 and sd_error < 0.2, found
        assert "quicker" not in found.reason


@pytest.mark.slow
@pytest.mark.parametrize("name", ["rats", "surgical", "correlated_slopes", "ratings"])
def test_other_models_agree_with_numpyros_sampler(name):
    import jax
    from numpyro.infer import MCMC, NUTS

    function, data = unseen_models.MODELS[name], unseen_models.data(name)
    with jax.enable_x64(True):
        kernel = NUTS(lambda: function(model_functions.for_numpyro(), **data), dense_mass=True)
        mcmc = MCMC(kernel, num_warmup=1000, num_samples=5000, progress_bar=False)
        mcmc.run(jax.random.key(0))
        expected = {key: numpy.asarray(draws) for key, draws in mcmc.get_samples().items()}
    found = infer(Model.from_function(function, model_functions.for_varinf(), **data))
    assert found.trusted
    for key, draws in expected.items():
        slack = 0.2 * draws.std(axis=0) + 1e-12
        assert (abs(found[key].mean(axis=0) - draws.mean(axis=0)) < slack).all(), key
        assert (abs(found[key].std(axis=0) - draws.std(axis=0)) < slack).all(), key


def test_a_gaussian_posterior_needs_only_the_fit(posterior):
    assert (posterior.trusted, posterior.method, list(posterior)) == (True, "fit", ["beta", "mean"])
    assert posterior.mean == pytest.approx(MEAN, abs=0.015)
    assert numpy.cov(posterior["beta"].T) == pytest.approx(COVARIANCE, abs=0.003)
    numpy.testing.assert_allclose(posterior["mean"], posterior["beta"] @ DESIGN.T)
    exact = stats.multivariate_normal(0 * Y, 9 * DESIGN @ DESIGN.T + numpy.eye(30)).logpdf(Y)
    assert abs(posterior.log_evidence.value - exact) < 4 * posterior.log_evidence.error < 0.05
    headings, first, *_ = posterior.summary(prob=0.5).rows()
    assert headings == ("", "mean", "sd", "25%", "75%") and str(posterior).startswith("Trusted")
    assert float(first[4]) == pytest.approx(MEAN[0] + 0.674 * COVARIANCE[0, 0] ** 0.5, abs=0.02)


def test_a_seed_fixes_the_draws(posterior):
    assert (infer(posterior.model)["beta"] == posterior["beta"]).all()
    assert (infer(posterior.model, seed=1)["beta"] != posterior["beta"]).all()


def test_predictions_at_old_and_new_inputs_and_from_the_prior(posterior):
    assert posterior.predict()["y"].shape == (4000, 30)
    new, row = posterior.predict(pandas.Series([10.0]))["y"], numpy.array([1, 10])
    assert new.mean() == pytest.approx(row @ MEAN, abs=0.15)
    assert new.var() == pytest.approx(row @ COVARIANCE @ row + 1, rel=0.1)
    prior = posterior.model.prior_predictive(2000)
    assert prior["y"][:, -1].var() == pytest.approx(9 + 9 * 4 + 1, rel=0.1)
    assert prior["beta"].shape == (2000, 2)


def test_leave_one_out_is_arvizs_and_near_the_exact_one(posterior):
    ours, theirs = posterior.loo(), arviz.loo(posterior.to_arviz(), pointwise=True)
    assert [ours.elpd, ours.se, ours.p_loo] == pytest.approx(
        [theirs.elpd_loo, theirs.se, theirs.p_loo]
    )
    numpy.testing.assert_allclose(ours.pareto_k, theirs.pareto_k, atol=1e-6)
    precision = numpy.linalg.inv(9 * DESIGN @ DESIGN.T + numpy.eye(30))
    exact = stats.norm(0, numpy.diag(precision) ** -0.5).logpdf(
        precision @ Y / numpy.diag(precision)
    )
    numpy.testing.assert_allclose(ours.pointwise, exact, atol=0.05)
    outlier = infer(Model.from_function(line, numpy.append(X, 30), y=numpy.append(Y, 0))).loo()
    assert list(outlier.doubtful) == [30] and "number 30" in " ".join(str(outlier).split())


def test_it_is_saved_and_loaded_whole(posterior, tmp_path):
    for _ in range(2):
        posterior.save(path := tmp_path / "line.nc")
        bare = Posterior.load(path)
    assert str(bare) == str(posterior) and bare.log_evidence == posterior.log_evidence
    assert (bare["mean"] == posterior["mean"]).all()
    assert Posterior.load(path, posterior.model).loo().elpd == posterior.loo().elpd
    with pytest.raises(ModelError, match="needs the model"):
        bare.predict()
    with pytest.raises(ShapeError, match="saved posterior"):
        Posterior.load(path, eight_schools.centred())


def test_a_bound_may_depend_on_another_parameter_and_shapes_are_free():
    def triangle():
        a = sample("a", dist.Uniform(0, 1))
        sample("b", dist.Uniform(0, a).expand([2, 3]))
        sample("L", dist.LKJCholesky(3))

    found = infer(model := Model.from_function(triangle))
    assert found.trusted and found["b"].shape[1:] == (2, 3)
    assert [found["a"].mean(), found["b"].mean()] == pytest.approx([0.5, 0.25], abs=0.04)
    assert found.log_evidence is None or abs(found.log_evidence.value) < 0.1
    # Under LKJ(1) in three dimensions, each correlation has variance 1/4.
    correlations = found["L"] @ found["L"].transpose(0, 2, 1)
    assert correlations[:, [1, 2, 2], [0, 0, 1]].var(axis=0) == pytest.approx(0.25, abs=0.04)
    assert "L[0,0]" not in model.names and advi(model).mean[0] == pytest.approx(0.5, abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_a_funnel_that_it_cannot_see_into_is_right_or_not_trusted(seed):
    found = infer(eight_schools.centred(), seed)
    assert not found.trusted or found["tau"].mean() == pytest.approx(3.6, abs=0.64), found


def test_two_modes_are_not_passed_off_as_one():
    found = infer(Model(lambda z: np.logaddexp(-((z[:, 0] - 9) ** 2), -((z[:, 0] + 9) ** 2)), 1))
    assert not found.trusted and "more than one mode" in found.reason
    assert str(found).startswith("NOT TRUSTED") and found.log_evidence is None


@pytest.mark.parametrize("seed", range(5))
def test_a_narrow_peak_is_found_from_its_prior(seed):
    x = numpy.arange(100.0)
    y = 5 * numpy.exp(-((x - 80) ** 2) / 2) + numpy.random.default_rng(0).normal(size=100)

    def peak():
        a, b = sample("a", dist.Normal(0, 5)), sample("b", dist.Normal(50, 30))
        sample("y", dist.Normal(a * np.exp(-((x - b) ** 2) / 2)), obs=y)

    found = infer(Model.from_function(peak), seed)
    assert found.trusted and [found.mean[1], found.sd[1]] == pytest.approx(
        [79.651, 0.189], abs=0.03
    )


@pytest.mark.parametrize(
    "log_density",
    [
        lambda z: -(z[:, 0] ** 2) / 2 + 2.0 * (z[:, 0] > 1.5),
        lambda z: -3 * np.log1p(z[:, 0] ** 2 / 5),
        lambda z: -(z[:, 0] ** 2) / 8 - 2 * (z[:, 1] - z[:, 0] ** 2 / 2) ** 2,
    ],
    ids=["jump", "heavy tails", "banana"],
)
def test_awkward_shapes_agree_with_quadrature(log_density, request):
    dim = 1 + ("banana" in request.node.name)
    exact, found = quadrature(log_density, [(-60, 60)] * dim), infer(Model(log_density, dim))
    assert found.trusted and found.method != "fit"
    assert (abs(found.mean - exact.mean) < 0.2 * exact.sd).all()
    assert found.sd == pytest.approx(exact.sd, rel=0.2)


def test_a_python_if_gives_the_right_answer_and_a_remark():
    def folded():
        x = sample("x", dist.Normal(0, 1))
        factor("tilt", -x if x > 0 else 0.0 * x)

    found = infer(Model.from_function(folded))
    exact = quadrature(lambda z: -(z[:, 0] ** 2) / 2 - numpy.maximum(z[:, 0], 0), [(-9, 9)])
    assert found.mean == pytest.approx(exact.mean, abs=0.08) and "branches" in found.reason


def volatility():
    return model_functions.in_varinf("volatility", model_functions.volatility_data())


@pytest.mark.slow
@pytest.mark.parametrize("seconds", [1e-6, 0.3, 3])
def test_out_of_time_it_returns_what_it_has(seconds, capsys):
    found = infer(volatility(), max_seconds=seconds)
    assert not found.trusted and "ran out" in found.reason and found["h"].shape[1] == 1000
    assert capsys.readouterr().err.rpartition("\r")[2] == ""


def test_progress_moves_and_ctrl_c_stops_it():
    code = """
from site_tests.support.model_functions import *
from varinf import infer
infer(in_varinf("volatility", volatility_data()), progress=lambda *now: print(*now, flush=True))"""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    restore = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen([sys.executable, "-c", code], preexec_fn=restore, **options) as child:
        assert len({child.stdout.readline() for _ in range(40)}) > 30
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[1].endswith("KeyboardInterrupt\n")


@pytest.mark.slow
def test_the_printed_fit_to_the_volatility_model_leads_with_its_weights():
    assert str(advi(volatility())).startswith("DO NOT RELY ON IT")


@pytest.mark.shared
def test_compare_works_on_a_gaussian_process(posteriors_folder):
    data, _ = model_functions.case(posteriors_folder, "gp_regression")
    assert compare(advi(model_functions.in_varinf("gp_regression", data))).sampler_trusted


def unknown(name="m"):
    return sample(name, dist.Normal(0, 1))


@pytest.mark.parametrize(
    ("function", "error", "cause"),
    [
        (lambda: None, ModelError, "no unknowns"),
        (lambda: [unknown(), unknown()], ModelError, 'Two sites are called "m"'),
        (lambda: sample("k", dist.Poisson(3)), ModelError, "must be continuous"),
        (lambda: sample("m", stats.norm()), ModelError, "varinf.distributions"),
        (lambda: sample("m", dist.Normal(0, -1)), DensityError, "scale of Normal is -1"),
        (lambda: line(X, Y[:, None]), ShapeError, r"observed with shape \(30, 1\)"),
        (lambda: line(X, numpy.where(X > 1.9, numpy.nan, Y)), DensityError, r"y\[29\] is nan"),
        (lambda: line(X, numpy.ma.masked_greater(Y, 3)), ModelError, "masked entries"),
        (
            lambda: factor("f", np.interp(unknown(), X, Y)),
            GradientError,
            "no derivative for interp",
        ),
        (lambda: line(X, ["a"] * 30), ModelError, "must be numbers"),
        (lambda: sample("y", dist.Bernoulli(logits=unknown()), [1, 2]), DensityError, "at most 1"),
        (lambda: sample("y", dist.Poisson(np.exp(unknown())), 0.5), DensityError, "whole number"),
        (lambda: sample("y", dist.Categorical(unknown() ** 2 + X), 0), DensityError, "sum to 1"),
        (lambda: sample("m", dist.Normal(X))[numpy.arange(1, 31)], ModelError, "counts from 0"),
        (lambda: factor("f", numpy.exp(unknown())), GradientError, "import autograd.numpy"),
        (lambda: factor("f", unknown() * RANDOM.normal()), ModelError, "two densities"),
        (
            lambda: sample("y", dist.Normal(0, -1 - unknown() ** 2), 1),
            DensityError,
            'In "y", scale',
        ),
        (lambda: sample("m", dist.ImproperUniform(dist.constraints.real)), DensityError, "flat"),
        (lambda: undefined, NameError, "undefined"),  # noqa: F821
    ],
)
def test_a_mistake_in_a_model_function_is_named(function, error, cause):
    with pytest.raises(error, match=cause):
        infer(Model.from_function(function))


RANDOM = numpy.random.default_rng(0)


def test_misuse_is_named():
    with pytest.raises(ModelError, match=r"takes \(x, y\), but is given \(…, why\)"):
        Model.from_function(line, X, why=Y)
    with pytest.raises(ModelError, match="not called directly"):
        line(X)
    with pytest.raises(TypeError, match="from_function"):
        infer(line)
    with pytest.raises(ModelError, match="only a log density"):
        infer(Model(lambda z: -(z[:, 0] ** 2), 1)).predict()


@pytest.mark.slow
@pytest.mark.parametrize("y", [[5.0], [5.0, 5.1]])
@pytest.mark.parametrize("seed", range(3))
def test_a_narrow_peak_on_a_broad_base_is_right_or_not_trusted(y, seed):
    def outliers():
        parts = [dist.Normal(sample("m", dist.Normal(0, 10)), 0.1), dist.Normal(0, 10)]
        sample("y", dist.Mixture(dist.Categorical([0.9, 0.1]), parts), obs=y)

    found = infer(model := Model.from_function(outliers), seed, max_seconds=3)
    m = numpy.linspace(-60, 60, 12_001)
    weights = numpy.exp(model.log_density(m[:, None]))
    sd = numpy.sqrt(numpy.cov(m, aweights=weights, ddof=0))
    assert not found.trusted or found.sd[0] == pytest.approx(sd, rel=0.2)


def test_a_long_tail_is_remarked_on():
    assert (
        "long a tail"
        in infer(Model.from_function(lambda: sample("x", dist.LogNormal(0, 2)))).reason
    )


def test_a_change_point_by_where_and_a_component_that_rules_values_out():
    def rates():
        a, b = (sample(name, dist.Exponential(0.1)) for name in "ab")
        sample("y", dist.Poisson(np.where(numpy.arange(6) < 3, a, b)), obs=[1, 2, 1, 6, 7, 5])
        parts = [dist.Normal(0, 1), dist.LogNormal(sample("m", dist.Normal(0, 1)), 1)]
        sample("z", dist.Mixture(dist.Categorical([0.5, 0.5]), parts), obs=[-1.0])
        sample("nothing", dist.Normal(a * X[:0], b), obs=X[:0])

    found = infer(Model.from_function(rates), start={"a": 1, "b": 5, "m": 0})
    assert found.mean == pytest.approx([5 / 3.1, 19 / 3.1, 0], abs=0.1)
    assert found.trusted and "quicker" not in found.reason
