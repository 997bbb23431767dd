"""Ordinary models, each written once for any library that has NumPyro's names.

A model takes `lib`, which has `sample`, `deterministic`, `factor`, `dist`, `np` and `scan`.
"""

import json
from functools import partial
from types import SimpleNamespace

import numpy


def for_varinf():
    import autograd.numpy as np

    import varinf
    from varinf import distributions

    def scan(step, state, inputs):
        outputs = []
        for each in inputs:
            state, output = step(state, each)
            outputs.append(output)
        return state, np.array(outputs)

    names = {name: getattr(varinf, name) for name in ("sample", "deterministic", "factor")}
    return SimpleNamespace(dist=distributions, np=np, scan=scan, **names)


def for_numpyro():
    import jax
    import numpyro
    from numpyro import distributions

    names = {name: getattr(numpyro, name) for name in ("sample", "deterministic", "factor")}
    return SimpleNamespace(dist=distributions, np=jax.numpy, scan=jax.lax.scan, **names)


def flat(lib, name, support="real", shape=()):
    support = getattr(lib.dist.constraints, support)
    return lib.sample(name, lib.dist.ImproperUniform(support, (), shape))


def kidiq(lib, kid_score, mom_iq):
    beta = flat(lib, "beta", shape=(2,))
    sigma = lib.sample("sigma", lib.dist.HalfCauchy(2.5))
    lib.sample("y", lib.dist.Normal(beta[0] + beta[1] * mom_iq, sigma), obs=kid_score)


def earnings(lib, earn, height):
    beta, sigma = flat(lib, "beta", shape=(2,)), flat(lib, "sigma", "positive")
    lib.sample("y", lib.dist.Normal(beta[0] + beta[1] * height, sigma), obs=numpy.log(earn))


def kilpisjarvi(lib, x, y, pmualpha, psalpha, pmubeta, psbeta):
    alpha = lib.sample("alpha", lib.dist.Normal(pmualpha, psalpha))
    beta = lib.sample("beta", lib.dist.Normal(pmubeta, psbeta))
    lib.sample("y", lib.dist.Normal(alpha + beta * x, flat(lib, "sigma", "positive")), obs=y)


def low_dim_gauss_mix(lib, y):
    dist, mu = lib.dist, flat(lib, "mu", "ordered_vector", (2,))
    lib.factor("mu_prior", dist.Normal(0, 2).log_prob(mu).sum())
    sigma = lib.sample("sigma", dist.HalfNormal(2).expand([2]))
    theta = lib.sample("theta", dist.Beta(5, 5))
    weights = dist.Categorical(probs=lib.np.array([theta, 1 - theta]))
    lib.sample("y", dist.MixtureSameFamily(weights, dist.Normal(mu, sigma)), obs=y)


def eight_schools(lib, y, sigma):
    mu, tau = lib.sample("mu", lib.dist.Normal(0, 5)), lib.sample("tau", lib.dist.HalfCauchy(5))
    theta = lib.sample("theta", lib.dist.Normal(mu, tau).expand([8]))
    lib.sample("y", lib.dist.Normal(theta, sigma), obs=y)


def eight_schools_non_centred(lib, y, sigma):
    mu, tau = lib.sample("mu", lib.dist.Normal(0, 5)), lib.sample("tau", lib.dist.HalfCauchy(5))
    offset = lib.sample("offset", lib.dist.Normal(0, 1).expand([8]))
    lib.sample("y", lib.dist.Normal(lib.deterministic("theta", mu + tau * offset), sigma), obs=y)


def arma(lib, y):
    dist = lib.dist
    mu, sigma = lib.sample("mu", dist.Normal(0, 10)), lib.sample("sigma", dist.HalfCauchy(2.5))
    phi, theta = lib.sample("phi", dist.Normal(0, 2)), lib.sample("theta", dist.Normal(0, 2))
    surprises = y - mu - phi * lib.np.concatenate([lib.np.reshape(mu, (1,)), y[:-1]])
    _, errors = lib.scan(lambda last, each: (each - theta * last,) * 2, 0.0, surprises)
    lib.sample("errors", dist.Normal(0, sigma), obs=errors)


def garch(lib, y, sigma1):
    dist, mu, alpha0 = lib.dist, flat(lib, "mu"), flat(lib, "alpha0", "positive")
    alpha1 = lib.sample("alpha1", dist.Uniform(0, 1))
    below = dist.constraints.interval(0, 1 - alpha1)
    beta1 = lib.sample("beta1", dist.ImproperUniform(below, (), ()))
    pushes = alpha0 + alpha1 * (y - mu) ** 2
    _, variance = lib.scan(lambda v, push: (push + beta1 * v, v), sigma1**2, pushes)
    lib.sample("y", dist.Normal(mu, lib.np.sqrt(variance)), obs=y)


def gp_regression(lib, x, y):
    dist, rho = lib.dist, lib.sample("rho", lib.dist.Gamma(25, 4))
    alpha, sigma = lib.sample("alpha", dist.HalfNormal(2)), lib.sample("sigma", dist.HalfNormal(1))
    kernel = alpha**2 * lib.np.exp(-((x[:, None] - x) ** 2) / (2 * rho**2))
    lib.sample("y", dist.MultivariateNormal(0 * y, kernel + sigma * numpy.eye(len(x))), obs=y)


def hmm(lib, y):
    dist, np = lib.dist, lib.np
    rows = [lib.sample(name, dist.Dirichlet(numpy.ones(2))) for name in ("theta1", "theta2")]
    mu, moves = flat(lib, "mu", "positive_ordered_vector", (2,)), np.log(np.array(rows))
    lib.factor("mu_prior", dist.Normal(numpy.array([3.0, 10]), 1).log_prob(mu).sum())
    emitted = dist.Normal(mu, 1).log_prob(y[:, None])

    def step(known, each):
        return np.logaddexp(known[0] + moves[0], known[1] + moves[1]) + each, 0.0

    last, _ = lib.scan(step, emitted[0], emitted[1:])
    lib.factor("y", np.logaddexp(last[0], last[1]))


def irt(lib, y):
    dist, (items, people) = lib.dist, y.shape
    spread = {name: lib.sample(f"sigma_{name}", dist.HalfCauchy(2)) for name in ("theta", "a", "b")}
    mu_b = lib.sample("mu_b", dist.Normal(0, 5))
    theta = lib.sample("theta", dist.Normal(0, spread["theta"]).expand([people]))
    a = lib.sample("a", dist.LogNormal(0, spread["a"]).expand([items]))
    b = lib.sample("b", dist.Normal(mu_b, spread["b"]).expand([items]))
    lib.sample("y", dist.Bernoulli(logits=a[:, None] * (theta - b[:, None])), obs=y)


def lotka_volterra(lib, ts, y_init, y):
    """By Runge–Kutta steps of half a year, in the logarithms of the two populations."""
    dist, np = lib.dist, lib.np
    centre, width = numpy.array([1, 0.05, 1, 0.05]), numpy.array([0.5, 0.05, 0.5, 0.05])
    theta = lib.sample("theta", dist.TruncatedNormal(centre, width, low=0))
    z_init = lib.sample("z_init", dist.LogNormal(numpy.log(10), 1).expand([2]))
    sigma = lib.sample("sigma", dist.LogNormal(-1, 1).expand([2]))
    alone, met = np.array([theta[0], -theta[2]]), np.array([-theta[1], theta[3]])

    def slope(z):
        return alone + met * np.exp(z[::-1])

    def year(z, length):
        for h in [length / 2] * 2:
            k1 = slope(z)
            k2 = slope(z + h / 2 * k1)
            k3 = slope(z + h / 2 * k2)
            z = z + h / 6 * (k1 + 2 * (k2 + k3) + slope(z + h * k3))
        return z, z

    _, path = lib.scan(year, np.log(z_init), numpy.diff(ts, prepend=0.0))
    lib.sample("y_init", dist.LogNormal(np.log(z_init), sigma), obs=y_init)
    lib.sample("y", dist.LogNormal(path, sigma), obs=y)


def radon(lib, county_idx, floor_measure, log_radon):
    dist = lib.dist
    mu, beta = (lib.sample(name, dist.Normal(0, 10)) for name in ("mu_alpha", "beta"))
    spread, sigma = (lib.sample(name, dist.HalfNormal(1)) for name in ("sigma_alpha", "sigma_y"))
    alpha = lib.sample("alpha", dist.Normal(mu, spread).expand([85]))
    mean = alpha[county_idx.astype(int) - 1] + beta * floor_measure
    lib.sample("y", dist.Normal(mean, sigma), obs=log_radon)


def volatility(lib, y):
    dist, np = lib.dist, lib.np
    mu, phi = lib.sample("mu", dist.Cauchy(0, 10)), lib.sample("phi", dist.Uniform(-1, 1))
    s, h = lib.sample("s", dist.HalfCauchy(5)), flat(lib, "h", shape=y.shape)
    lib.factor("first", dist.Normal(mu, s / np.sqrt(1 - phi**2)).log_prob(h[0]))
    lib.factor("steps", dist.Normal(mu + phi * (h[:-1] - mu), s).log_prob(h[1:]).sum())
    lib.sample("y", dist.Normal(0, np.exp(h / 2)), obs=y)


def volatility_data():
    rng, v = numpy.random.default_rng(3), [0.0]
    for _ in range(999):
        v.append(0.95 * v[-1] + 0.25 * rng.normal())
    return {"y": numpy.exp((numpy.array(v) - 1) / 2) * rng.normal(size=1000)}


MODELS = {
    model.__name__: model
    for model in (
        *(kidiq, earnings, kilpisjarvi, low_dim_gauss_mix, eight_schools),
        *(eight_schools_non_centred, arma, garch, gp_regression, hmm, irt, lotka_volterra),
        *(radon, volatility),
    )
}


def case(folder, name):
    """Its data by name, and the reference mean and sd by label, where those are published."""
    if name == "volatility":
        return volatility_data(), {"phi": (0.949, 0.018)}
    record = json.loads((folder / f"{name.removesuffix('_non_centred')}.json").read_text())
    data = {key: numpy.array(value, dtype=float)[()] for key, value in record["data"].items()}
    reference = {}
    for label, entry in record.get("reference", {}).items():
        base, _, index = label.rstrip("]").partition("[")
        reference[f"{base}[{int(index) - 1}]" if index else base] = entry["mean"], entry["sd"]
    return data, reference


def in_varinf(name, data):
    from varinf import Model

    return Model.from_function(partial(MODELS[name], for_varinf()), **data)


def errors(draws, reference):
    """The worst error of a mean, in sds, and of an sd, as a share. `draws` is by name."""
    worst = []
    for label, (mean, sd) in reference.items():
        base, _, index = label.rstrip("]").partition("[")
        column = draws[base][:, int(index)] if index else draws[base]
        worst.append((abs(column.mean() - mean) / sd, abs(column.std() / sd - 1)))
    return tuple(numpy.max(worst, axis=0))
