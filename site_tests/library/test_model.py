"""The model's view of a user's functions, and what it says when they are wrong."""

import subprocess
import sys
import tracemalloc
from pathlib import Path

import autograd.numpy as anp
import numpy as np
import pytest
from scipy import stats

import varinf
from varinf import GradientError, Model, Positive, Real, ShapeError, Simplex, eight_schools


def bowl(z):
    return -(z**2).sum(axis=1) / 2


def test_named_parameters_include_the_jacobian_and_autograd_follows_it():
    model = Model(
        lambda rate, w: 2 * anp.log(rate) - rate + anp.dot(anp.log(w), np.array([1.0, 2, 3])),
        parameters={"rate": Positive(), "w": Simplex(3)},
    )
    assert (model.dim, model.names) == (3, ["rate", "w[0]", "w[1]", "w[2]"])
    u = np.random.default_rng(0).normal(size=(1, 3))
    rate, *w = model.constrain(u)[0]
    assert model.log_density(u)[0] == pytest.approx(3 * np.log(rate) - rate + np.log(w) @ [2, 3, 4])
    steps = 1e-6 * np.eye(3)
    slopes = (model.log_density(u + steps) - model.log_density(u - steps)) / 2e-6
    np.testing.assert_allclose(model.gradient(u)[0], slopes, atol=1e-6)
    np.testing.assert_allclose(model.free_point({"rate": rate, "w": w}), u[0])


def test_a_start_may_use_the_labels_of_the_unknowns():
    model = Model(bowl, names=["intercept", "slope"])
    assert model.free_point({"slope": 2, "intercept": 1}).tolist() == [1, 2]
    assert model.free_point({"z": [1, 2]}).tolist() == [1, 2]
    with pytest.raises(ShapeError, match=r"keys \['intercept', 'slope'\]"):
        model.free_point({"slope": 2})
    labelled = Model(bowl, parameters={"z": Positive(2)}, names=["a", "b"])
    assert labelled.free_point({"a": 1, "b": np.e}) == pytest.approx([0, 1])


@pytest.mark.parametrize(
    "function",
    [
        lambda z: -(z[0] ** 2) - z[1] ** 2 - z[2] ** 2,
        lambda z: -np.sum(z**2),
        lambda z: -np.sum(z**2, axis=0),
        lambda z: -z @ z,
        lambda z: -(z[:, :1] ** 2),
        lambda z: -(z[:, 0] ** 2) - np.sum(z[:, 1:] ** 2),
    ],
)
def test_a_function_that_is_not_batched_is_caught_even_on_a_square_batch(function):
    with pytest.raises(ShapeError, match="one point in each row"):
        Model(function, dim=3).log_density(np.ones((3, 3)))


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (Model(bowl, 2, lambda z: -z.T), r"gradient returned shape \(2, 3\)"),
        (Model(lambda z: None, 2), "returned None"),
        (Model(lambda a: -a, gradient=lambda a: -a, parameters={"a": Real()}), "must be a dict"),
        (
            Model(lambda a: bowl(a), gradient=lambda a: {"a": a[:, 0]}, parameters={"a": Real(2)}),
            r"shape \(3,\) for a",
        ),
    ],
)
def test_wrong_shapes_are_named(model, words):
    with pytest.raises(ShapeError, match=words):
        model.value_and_gradient(np.ones((2, model.dim)))


@pytest.mark.parametrize(
    "function",
    [lambda z: -np.log(np.cosh(z)).sum(axis=1), lambda z: stats.norm.logpdf(z).sum(axis=1)],
)
def test_plain_numpy_or_scipy_without_a_gradient_is_told_what_to_do(function):
    with pytest.raises(GradientError, match=r"import autograd\.numpy as np.*gradient="):
        Model(function, dim=2).gradient(np.ones((1, 2)))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "dim is None"),
        ({"dim": 0}, "dim is 0"),
        ({"dim": 2, "names": ["a"]}, "2 different names"),
        ({"dim": 2, "parameters": {"z": Real()}}, "1 free numbers"),
        ({"parameters": {"a": Positive}}, "a needs a constraint"),
    ],
)
def test_bad_declarations_are_named(arguments, words):
    with pytest.raises(ValueError, match=words):
        Model(bowl, **arguments)


def test_a_function_that_works_in_place_cannot_move_the_points():
    def log_density(z):
        z -= 3
        return bowl(z)

    u = np.zeros((2, 1))
    values, slopes = Model(log_density, 1, lambda z: 3 - z).value_and_gradient(u)
    assert (u.tolist(), values.tolist(), slopes.tolist()) == ([[0], [0]], [-4.5] * 2, [[3], [3]])


def test_memory_stays_bounded_on_many_rows():
    x = np.linspace(-1, 1, 100_000)
    model, u = Model(lambda z: bowl(x - z), dim=1), np.linspace(0, 1, 300)[:, None]
    tracemalloc.start()
    try:
        values = model.log_density(u)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 30e6  # One call on all the points would take 480 MB.
    np.testing.assert_allclose(values, -(x @ x + len(x) * u[:, 0] ** 2) / 2)


def test_a_fit_with_a_given_gradient_imports_numpy_alone():
    program = (
        "import sys, varinf; assert 'numpy' not in sys.modules;"
        "repr(varinf.advi(varinf.Model(lambda z: -z[:, 0] ** 2, 1, lambda z: -2 * z)));"
        "assert not {'autograd', 'scipy'} & set(sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", program], cwd=Path(varinf.__file__).parents[1], check=True
    )


def test_every_public_name_is_a_class_or_a_function():
    assert all(callable(getattr(varinf, name)) for name in varinf.__all__)
    assert not hasattr(varinf, "simple")


def test_both_forms_of_eight_schools_are_the_stated_model():
    u = np.random.default_rng(0).normal(size=(1, 10))
    centred, non_centred = eight_schools.centred(), eight_schools.non_centred()
    mu, tau, *theta = eight_schools.to_centred(non_centred.constrain(u))[0]
    wanted = (
        stats.norm.logpdf(mu, 0, 5)
        + stats.halfcauchy.logpdf(tau, scale=5)
        + stats.norm.logpdf(theta, mu, tau).sum()
        + stats.norm.logpdf(eight_schools.ESTIMATES, theta, eight_schools.STANDARD_ERRORS).sum()
    )
    point = centred.free_point({"mu": mu, "tau": tau, "theta": theta})[None]
    assert centred.log_density(point)[0] == pytest.approx(wanted + np.log(tau))
    assert non_centred.log_density(u)[0] == pytest.approx(wanted + 9 * np.log(tau))
    assert eight_schools.exact(1, np.random.default_rng(0))[1] == pytest.approx(-31.311, abs=5e-4)
