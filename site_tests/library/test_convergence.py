import arviz
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from varinf.chains import Chains
from varinf.convergence import ess, mcse, r_hat


def autoregressive(rho, shape, seed=0):
    return lfilter([1], [1, -rho], np.random.default_rng(seed).standard_normal(shape))


def assert_agrees_with_arviz(draws):
    assert r_hat(draws) == pytest.approx(arviz.rhat(draws))
    assert ess(draws) == pytest.approx(arviz.ess(draws))
    assert mcse(draws) == pytest.approx(arviz.mcse(draws).item())


@given(st.floats(-0.95, 0.999), st.integers(2, 5), st.integers(4, 300), st.integers(0, 99))
def test_agrees_with_arviz(rho, chains, length, seed):
    assert_agrees_with_arviz(autoregressive(rho, (chains, length), seed))


@pytest.mark.parametrize("change", [np.round, np.exp, lambda x: x + np.arange(4)[:, None]])
def test_agrees_with_arviz_on_ties_heavy_tails_and_separate_chains(change):
    assert_agrees_with_arviz(change(autoregressive(0.7, (4, 501))))


def test_ess_matches_the_closed_form():
    assert ess(autoregressive(0.8, (4, 50_000))) == pytest.approx(200_000 * 0.2 / 1.8, rel=0.1)


def test_r_hat_sees_spread_and_drift():
    draws = autoregressive(0, (4, 1000))
    assert r_hat(draws) < 1.01
    assert r_hat(draws * [[1], [1], [1], [3]]) > 1.1
    assert r_hat(draws[0] + np.linspace(0, 3, 1000)) > 1.1


def test_units_do_not_matter():
    draws = autoregressive(0.9, (4, 500))
    assert mcse(1e-20 * draws) / 1e-20 == pytest.approx(mcse(draws))


@pytest.mark.parametrize("statistic", [r_hat, ess, mcse])
def test_draws_that_say_nothing(statistic):
    assert np.isnan(statistic(np.full((4, 100), 0.1)))
    assert np.isnan(statistic([0, 1, 2, np.nan, 4, 5]))
    with pytest.raises(ValueError, match=r"at least 4 draws.*\(4, 3\)"):
        statistic(np.ones((4, 3)))


def test_chains_stuck_apart():
    stuck = np.repeat([[0.1], [0.7]], 100, axis=1)
    assert r_hat(stuck) == np.inf
    assert ess(stuck) < 5


def test_chains_summarise_print_and_export():
    draws = np.random.default_rng(0).normal([0, 5], [1, 2], (4, 500, 2))
    chains = Chains(draws, ["a", "b<"], diverging=np.zeros((4, 500), bool))
    summary = arviz.summary(chains.to_arviz(), round_to="none")
    columns = {"mean": "mean", "sd": "sd", "ess": "ess_bulk", "r_hat": "r_hat", "mcse": "mcse_mean"}
    for ours, theirs in columns.items():
        np.testing.assert_allclose(getattr(chains, ours), summary[theirs])
    assert chains.converged
    assert repr(chains).startswith("4 × 500 draws: no problems found")
    assert "b&lt;" in chains._repr_html_()


def test_chains_export_to_arviz_1_which_takes_its_groups_in_one_dict(monkeypatch):
    monkeypatch.setattr(arviz, "__version__", "1.0.0")
    monkeypatch.setattr(arviz, "from_dict", lambda data: data)
    groups = Chains(np.zeros((4, 50, 1)), ["a"]).to_arviz()
    assert list(groups) == ["posterior"]
    assert groups["posterior"]["a"].shape == (4, 50)


def test_chains_name_their_problems():
    draws = np.random.default_rng(0).standard_normal((4, 500, 2))
    assert "500 of the" in repr(Chains(draws, ["a", "b"], diverging=np.eye(4)[[0] * 500].T))
    draws[0, :, 1] += 3
    disagree, few = Chains(draws, ["a", "b"]).problems
    assert "disagree about b" in disagree
    assert "draws of b are worth" in few
    draws[:, :, 0] = 1
    assert "NOT CONVERGED" in repr(Chains(draws, ["a", "b"]))
    assert "a never moved" in Chains(draws, ["a", "b"]).problems[0]
    with pytest.raises(ValueError, match=r"\(chain, draw, 1\)"):
        Chains(draws, ["a"])
