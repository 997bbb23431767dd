"""Models written in NumPyro and PyMC, against the same model written here."""

import numpy as np
import numpyro
import numpyro.distributions
import pymc
import pytest

import varinf.distributions
from varinf import Model, ModelError, advi, compare, infer

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("other-libraries")]
X = np.linspace(-1, 2, 40)
Y = 1 + 2 * X + np.random.default_rng(0).normal(size=40)


def written_for(library):
    def model(x, y=None):
        dist, sample = library.distributions, library.sample
        beta, sigma = (
            sample("beta", dist.Normal(0, 3).expand([2])),
            sample("sigma", dist.HalfNormal(2)),
        )
        sample("shares", dist.Dirichlet(np.array([9.0, 12, 15])))
        library.deterministic("total", beta.sum())
        sample("y", dist.Normal(beta[0] + beta[1] * x, sigma), obs=y)

    return model


def in_pymc():
    with pymc.Model() as model:
        beta, sigma = pymc.Normal("beta", 0, 3, shape=2), pymc.HalfNormal("sigma", 2)
        pymc.Dirichlet("shares", np.array([9.0, 12, 15]))
        pymc.Deterministic("total", beta.sum())
        pymc.Normal("y", beta[0] + beta[1] * X, sigma, observed=Y)
    return Model.from_pymc(model)


@pytest.mark.parametrize(
    "make", [lambda: Model.from_numpyro(written_for(numpyro), X, y=Y), in_pymc]
)
def test_it_gives_what_our_own_model_gives(make):
    model, ours = make(), infer(Model.from_function(written_for(varinf), X, y=Y))
    theirs = infer(model)
    assert theirs.trusted and theirs.names == ours.names
    assert (abs(theirs.mean - ours.mean) < 0.15 * ours.sd).all()
    assert theirs.sd == pytest.approx(ours.sd, rel=0.1)
    assert theirs.log_evidence.value == pytest.approx(ours.log_evidence.value, abs=0.1)
    np.testing.assert_allclose(theirs["total"], theirs["beta"].sum(axis=1))
    assert theirs.loo().elpd == pytest.approx(ours.loo().elpd, abs=0.5)
    assert theirs.predict()["y"].std(axis=0) == pytest.approx(ours.predict()["y"].std(axis=0), 0.1)
    assert model.prior_predictive(500)["beta"].std() == pytest.approx(3, rel=0.1)
    start = {"beta": [1, 2], "sigma": 0.5, "shares": [0.2, 0.3, 0.5]}
    assert model.constrain(model.free_point(start)[None])[0] == pytest.approx(
        [1, 2, 0.5, 0.2, 0.3, 0.5]
    )
    assert compare(advi(model, "full-rank", start=start)).trusted


def test_numpyro_keeps_its_own_precision_and_predicts_at_new_inputs():
    posterior = infer(Model.from_numpyro(written_for(numpyro), X, y=Y))
    assert posterior.predict(np.array([5.0]))["y"].mean() == pytest.approx(11, abs=1)
    assert numpyro.distributions.Normal().log_prob(0.0).dtype == np.float32


def test_a_discrete_unknown_is_refused():
    with pytest.raises(ModelError, match='"k" is discrete'):
        Model.from_numpyro(lambda: numpyro.sample("k", numpyro.distributions.Poisson(2)))
    with pymc.Model() as model, pytest.raises(ModelError, match='"k" is discrete'):
        pymc.Poisson("k", 2)
        Model.from_pymc(model)
