"""More models of kinds that posteriordb holds, on made-up data. They are written as those in
`model_functions` are."""

import numpy

from site_tests.support.model_functions import flat


def ar_k(lib, y):
    dist, lags = lib.dist, numpy.column_stack([y[4 - k : -1 - k] for k in range(5)])
    alpha, beta = (
        lib.sample("alpha", dist.Normal(0, 10)),
        lib.sample("beta", dist.Normal(0, 10).expand([5])),
    )
    lib.sample(
        "y", dist.Normal(alpha + lags @ beta, lib.sample("sigma", dist.HalfCauchy(2.5))), obs=y[5:]
    )


def dugongs(lib, x, y):
    dist = lib.dist
    alpha, beta = (lib.sample(name, dist.Normal(0, 1000)) for name in ("alpha", "beta"))
    rate, tau = lib.sample("rate", dist.Uniform(0.5, 1)), lib.sample("tau", dist.Gamma(1e-4, 1e-4))
    lib.sample("y", dist.Normal(alpha - beta * rate**x, tau**-0.5), obs=y)


def surgical(lib, n, r):
    dist, mu = lib.dist, lib.sample("mu", lib.dist.Normal(0, 1000))
    variance = lib.sample("variance", dist.InverseGamma(2, 0.3))
    b = lib.sample("b", dist.Normal(mu, lib.np.sqrt(variance)).expand([len(n)]))
    lib.sample("r", dist.Binomial(n, logits=b), obs=r)


def rats(lib, x, y):
    dist, lines = lib.dist, []
    for name in "alpha", "beta":
        mean, sd = (
            lib.sample(f"mu_{name}", dist.Normal(0, 100)),
            flat(lib, f"sd_{name}", "positive"),
        )
        lines.append(lib.sample(name, dist.Normal(mean, sd).expand([len(y)]))[:, None])
    noise = flat(lib, "sigma", "positive")
    lib.sample("y", dist.Normal(lines[0] + lines[1] * (x - x.mean()), noise), obs=y)


def gp_poisson(lib, x, k):
    dist, rho = lib.dist, lib.sample("rho", lib.dist.Gamma(25, 4))
    alpha, noise = (
        lib.sample("alpha", dist.HalfNormal(2)),
        lib.sample("noise", dist.Normal(0, 1).expand([len(x)])),
    )
    kernel = alpha**2 * lib.np.exp(-((x[:, None] - x) ** 2) / (2 * rho**2)) + 1e-6 * numpy.eye(
        len(x)
    )
    lib.sample("k", dist.Poisson(lib.np.exp(lib.np.linalg.cholesky(kernel) @ noise)), obs=k)


def correlated_slopes(lib, group, x, y):
    dist, mean = lib.dist, lib.sample("mean", lib.dist.Normal(0, 5).expand([2]))
    sds, factor = (
        lib.sample("sds", dist.Exponential(1).expand([2])),
        lib.sample("L", dist.LKJCholesky(2, 2)),
    )
    lines = lib.sample(
        "lines", dist.MultivariateNormal(mean, scale_tril=sds[:, None] * factor).expand([20])
    )
    sigma = lib.sample("sigma", dist.Exponential(1))
    lib.sample("y", dist.StudentT(5, lines[group, 0] + lines[group, 1] * x, sigma), obs=y)


def ratings(lib, x, y):
    dist, beta = lib.dist, lib.sample("beta", lib.dist.Normal(0, 2).expand([x.shape[1]]))
    cuts = flat(lib, "cuts", "ordered_vector", (4,))
    lib.factor("cuts_prior", dist.Normal(0, 5).log_prob(cuts).sum())
    lib.sample("y", dist.OrderedLogistic(x @ beta, cuts), obs=y)


def roaches(lib, x, y):
    dist, beta = lib.dist, lib.sample("beta", lib.dist.Normal(0, 2.5).expand([x.shape[1]]))
    mean = lib.np.exp(lib.sample("alpha", dist.Normal(0, 5)) + x @ beta)
    lib.sample("y", dist.NegativeBinomial2(mean, lib.sample("phi", dist.Exponential(1))), obs=y)


MODELS = {
    model.__name__: model
    for model in (ar_k, dugongs, surgical, rats, gp_poisson, correlated_slopes, ratings, roaches)
}


def data(name):
    rng = numpy.random.default_rng(11)
    normal, x = rng.normal, rng.normal(size=(500, 3))
    ages, days, grid = (
        numpy.linspace(1, 30, 27),
        numpy.arange(8.0, 37, 7),
        numpy.arange(-10.0, 11, 2),
    )
    sizes, group = rng.integers(40, 400, 12), numpy.arange(200) % 20
    lines = rng.multivariate_normal([2, -1], [[1, -0.3], [-0.3, 0.3]], 20)[group]
    weights = normal(240, 14, (30, 1)) + normal(6, 0.5, (30, 1)) * (days - 22)
    return {
        "ar_k": {"y": numpy.convolve(normal(size=220), 0.8 ** numpy.arange(21), "valid")},
        "dugongs": {"x": ages, "y": normal(2.65 - 0.97 * 0.87**ages, 0.1)},
        "surgical": {
            "n": sizes,
            "r": rng.binomial(sizes, 1 / (1 + numpy.exp(normal(2.5, 0.4, 12)))),
        },
        "rats": {"x": days, "y": normal(weights, 6)},
        "gp_poisson": {"x": grid, "k": rng.poisson(numpy.exp(2.5 + 1.5 * numpy.sin(grid / 4)))},
        "correlated_slopes": {
            "group": group,
            "x": x[:200, 0],
            "y": normal(lines[:, 0] + lines[:, 1] * x[:200, 0], 0.6),
        },
        "ratings": {
            "x": x,
            "y": numpy.digitize(x @ [1, -0.5, 0] + rng.logistic(size=500), [-2, -0.5, 0.7, 2]),
        },
        "roaches": {
            "x": x,
            "y": rng.poisson(numpy.exp(2 + x @ [0.8, -0.4, 0]) * rng.gamma(0.5, 2, 500)),
        },
    }[name]
