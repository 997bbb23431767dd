"""A recorded model gives what plain autograd gives, or is not recorded."""

import pickle

import autograd
import autograd.numpy as np
import numpy
import pytest
from autograd.extend import defvjp, primitive
from autograd.scipy import special
from hypothesis import given, settings
from hypothesis import strategies as st

from site_tests.support import posteriors
from varinf import Interval, Model, Ordered, Positive, Simplex, advi, factor, infer, nuts, sample
from varinf import distributions as dist

RNG = numpy.random.default_rng(0)
A, ROWS = RNG.normal(size=(3, 3)), RNG.integers(0, 3, 20)
cubed = primitive(lambda x: x * x * x)
defvjp(cubed, lambda _, x: lambda g: 3 * g * x**2)


def definite(x):
    return x @ x.T + np.eye(3)


def reusing_a_buffer(x):
    buffer, total = numpy.zeros(20), 0.0
    for step in range(3):
        buffer[step] = step + 1.0
        total = total + np.sum(np.tanh(buffer + x[step, ROWS]))
    return x + total


# Each takes a matrix (3, 3) to another, so they can be composed in any order.
RECORDED = [
    lambda x: np.tanh(x) * x[0] - x[:, 1:2] / (1 + x[2, 2] ** 2),
    lambda x: np.where(x > 0.1, x**2, -x) + (x < 0) * 2.0,
    lambda x: np.where((x > 0) & (x.T < 0) | ~(x[0] > 1), x, 2 * x),
    lambda x: np.maximum(x, 0.2) + np.clip(x, -0.5, 0.5) + np.abs(x) + np.floor(x),
    lambda x: x.T[::-1] + np.roll(x, 1, axis=1) + np.tril(x) + np.diag(np.diag(x)),
    lambda x: x[ROWS][:3] + x[[0, 0, 2], [1, 1, 0]] + x[..., None].sum(axis=-1) + x[A > 0].sum(),
    lambda x: np.concatenate([x[:1], A[:1], x[2:] * 2]) + np.stack([x[1], x[0], x[1]], axis=1),
    lambda x: np.array([[x[0, 0], 1.0, x[1, 2]], x[2], [0, 0, x[0, 0]]]) + np.tile(x[0], (3, 1)),
    lambda x: x - np.mean(x) + np.max(x, axis=0) * np.std(x, axis=1, keepdims=True) + x.min(),
    lambda x: np.cumsum(x, axis=1) + np.prod(np.tanh(x), axis=0) + np.diff(x).sum() + np.var(x),
    lambda x: A @ x / 3 + np.dot(x, A[0]) + A[1] @ x + np.dot(A, x[0]) + x[0] @ x[1] + x @ x / 9,
    lambda x: np.outer(x[0], x[1]) + np.einsum("ij,kj->ik", x, A) + np.tensordot(x, A, 1),
    lambda x: np.linalg.cholesky(definite(x)) + np.linalg.solve(definite(x), x[0]) + np.trace(x),
    lambda x: np.linalg.inv(definite(x)) * np.linalg.slogdet(definite(x))[1] + np.linalg.norm(x),
    lambda x: special.expit(x) + special.logsumexp(x, axis=0) + special.gammaln(1 + x**2),
    lambda x: cubed(np.tanh(x)) + np.logaddexp(x, 0) + np.zeros_like(x) + x.size + len(x),
    lambda x: x * np.argmax(x[0]) + np.any(x > 1) + (x > 0).astype(float) + np.sum(x > 0),
    lambda x: (x * 1 + 0) ** 1 / 1 + np.ones((3, 3)) * x[0, 0] + np.sum([x[0, 0], x[1, 1]]),
    lambda x: np.where(A > 0, x[0, 0], x[1]) + np.broadcast_to(x[2], (2, 3, 3))[1],
    reusing_a_buffer,
]


def catching(x):
    try:
        return x * (2 if x[0, 0] > 0 else 3)
    except Exception:
        return x * 2


REFUSED = [
    lambda x: x**2 if x[0, 0] > 0 else -x,
    lambda x: x * max(x[0, 0], x[1, 1]),
    lambda x: x + np.sum(x[x > 0]),
    lambda x: x * A[np.argmax(x[0])],
    lambda x: x + np.sort(x[0]),
    lambda x: x * np.int64(np.floor(3 * x[0, 0])),
    lambda x: x * (autograd.tracer.getval(x) > 0),
    lambda x: x * len(np.flatnonzero(x > 0)),
    lambda x: autograd.grad(lambda y: np.sum(y[0] ** 3))(x) / 9,
    catching,
]


def composed(steps):
    def function():
        x = sample("x", dist.Normal(0, 1).expand([3, 3]))
        for step in steps:
            x = np.tanh(step(x)) * 2
        factor("f", x * A)

    return Model.from_function(function)


def assert_same(model, seed):
    """Returns why it was not recorded. Its first point is the one that is recorded."""
    batches = [numpy.random.default_rng(seed + n).normal(size=(n, model.dim)) for n in (1, 8, 3)]
    plain = [model.value_and_gradient(u) for u in batches]
    with model.recorded() as evaluation:
        for u, (values, slopes) in zip(batches, plain, strict=True):
            numpy.testing.assert_allclose(model.log_density(u), values, rtol=1e-9, atol=1e-9)
            numpy.testing.assert_allclose(model.gradient(u), slopes, rtol=1e-7, atol=1e-7)
    return evaluation.unrecorded


@pytest.mark.parametrize("step", RECORDED)
def test_ordinary_numpy_is_recorded(step):
    assert assert_same(composed([step]), 0) == ""


@pytest.mark.parametrize("step", REFUSED)
def test_what_depends_on_a_value_takes_the_plain_path(step):
    assert assert_same(composed([step]), 0) != ""


@settings(max_examples=30)
@given(
    st.lists(st.sampled_from(RECORDED + REFUSED[:3]), min_size=2, max_size=4), st.integers(0, 99)
)
def test_any_composition_gives_the_plain_answer(steps, seed):
    assert bool(assert_same(composed(steps), seed)) == any(step in REFUSED for step in steps)


def test_a_batched_model_is_recorded_with_its_constraints_for_any_batch_size():
    def log_density(a, b, c, d):
        mean = np.dot(c, A)[:, ROWS] * a[:, None] + np.ones((len(a), 1))
        return -np.sum(mean**2, axis=1) + np.sum(np.log(d) * b[:, :1], axis=1) - b[:, 1]

    kinds = {"a": Positive(), "b": Interval(1, 2, 2), "c": Ordered(3), "d": Simplex(3)}
    assert assert_same(Model(log_density, parameters=kinds), 0) == ""


@pytest.mark.shared
@pytest.mark.parametrize("name", posteriors.NAMES)
def test_the_batched_reference_posteriors_are_recorded(posteriors_folder, name):
    assert assert_same(posteriors.load(posteriors_folder, name, autograd=True).model, 0) == ""


@pytest.mark.parametrize("batched", [False, True])
def test_each_call_sees_the_data_as_they_are_then(batched):
    y = numpy.zeros(50)
    model = Model.from_function(
        lambda: sample("y", dist.Normal(sample("m", dist.Normal(0, 99))), y)
    )
    if batched:
        model = Model(lambda z: -np.sum((y - z) ** 2, axis=1) / 2, 1)
    for level, method in enumerate([advi, infer, lambda m: nuts(m, draws=50), advi]):
        y[:] = level
        assert method(model).mean[0] == pytest.approx(level, abs=0.05)
        assert model.gradient(numpy.zeros((20, 1)))[0, 0] == pytest.approx(50 * level)


def coin(flips):
    sample("flips", dist.Bernoulli(sample("p", dist.Beta(1, 1))), obs=flips)


def test_recording_leaves_autograd_as_it_was_and_the_model_fit_to_pickle():
    before = dict(autograd.tracer.Box.type_mappings)
    posterior = infer(Model.from_function(coin, [0, 1, 1]))
    assert before.items() <= autograd.tracer.Box.type_mappings.items()
    assert bool not in autograd.tracer.Box.type_mappings
    assert pickle.loads(pickle.dumps(posterior)).loo().elpd == posterior.loo().elpd
