"""Made-up posteriors that are hard to find or to fit, most with an exact mean and sd.

Each function returns `(model, mean, sd)`. Where only an approximation is known, it says so.
"""

import numpy as np

from varinf import Model, Positive, Real, Simplex


def gaussian(mean, sd, correlation):
    precision = np.linalg.inv(correlation)

    def both(z):
        score = (z - mean) / sd
        pull = -score @ precision
        return np.sum(pull * score, axis=1) / 2, pull / sd

    return Model(lambda z: both(z)[0], len(mean), value_and_gradient=both), mean, sd


def scaled_gaussian(dim=6, rho=0.99):
    """Sds from 0.001 to 10,000, means up to a million sds from 0, and neighbours correlated."""
    rng, index = np.random.default_rng(1), np.arange(dim)
    sd = rng.permutation(np.geomspace(1e-3, 1e4, dim))
    mean = sd * rng.choice([-1, 1], dim) * np.geomspace(1, 1e6, dim)
    return gaussian(mean, sd, rho ** np.abs(index - index[:, None]))


def hundred_parameters():
    return scaled_gaussian(100, 0.9)


def linear(noise=1e4, offset=1e6, rows=200):
    """Uncentred inputs in wild units, and flat priors on β and log σ: a Student posterior."""
    rng = np.random.default_rng(2)
    x = np.column_stack([np.ones(rows), rng.normal([2000, 0, 5e4], [10, 1e-3, 1e4], (rows, 3))])
    y = offset + noise * (x @ [0, 0.1, 500, 1e-4] + rng.standard_normal(rows))

    def both(beta, sigma):
        residuals = y - beta @ x.T
        squares = np.sum(residuals**2, axis=1)
        return -squares / (2 * sigma**2) - (rows + 1) * np.log(sigma), {
            "beta": residuals @ x / sigma[:, None] ** 2,
            "sigma": squares / sigma**3 - (rows + 1) / sigma,
        }

    inverse, free = np.linalg.pinv(x), rows - 4
    beta = inverse @ y
    variance = np.sum((y - x @ beta) ** 2) / (free - 2)
    sigma_sd = np.sqrt(variance / (2 * free))  # with an error of order 1 / rows
    mean = np.append(beta, np.sqrt(variance - sigma_sd**2))
    sd = np.append(np.sqrt(variance * np.sum(inverse**2, axis=1)), sigma_sd)
    parameters = {"beta": Real(4), "sigma": Positive()}
    model = Model(lambda **z: both(**z)[0], parameters=parameters, value_and_gradient=both)
    return model, mean, sd


def precise_linear():
    return linear(noise=1e-3, offset=1e3)


def _large_sample(x, both, variance, beta):
    """With flat priors and much data: the maximum likelihood fit and its standard errors."""
    for _ in range(8):
        covariance = np.linalg.inv(x.T * variance(x @ beta) @ x)
        beta = beta + covariance @ both(beta[None])[1][0]
    return beta, np.sqrt(np.diag(covariance))


def poisson():
    """The rate overflows once the second coefficient passes 0.1."""
    rng = np.random.default_rng(3)
    x = np.column_stack([np.ones(300), rng.uniform(0, 8000, 300), rng.normal(50, 2, 300)])
    truth = np.array([3, 5e-4, 0.05])
    y = rng.poisson(np.exp(x @ truth))

    def both(beta):
        log_rate = beta @ x.T
        rate = np.exp(log_rate)
        return log_rate @ y - rate.sum(axis=1), (y - rate) @ x

    model = Model(lambda beta: both(beta)[0], 3, value_and_gradient=both)
    return model, *_large_sample(x, both, np.exp, truth)


def logistic_data(rows, dim):
    rng = np.random.default_rng(4)
    x = np.column_stack([np.ones(rows), rng.normal(0.5, 1, (rows, dim - 1))])
    truth = rng.standard_normal(dim) / np.sqrt(dim)
    return x, (rng.logistic(size=rows) < x @ truth).astype(float), truth


def many_rows(rows=100_000, dim=5):
    x, y, truth = logistic_data(rows, dim)

    def both(beta):
        log_odds = beta @ x.T
        small = np.exp(-np.abs(log_odds))
        value = log_odds @ y - np.sum(np.maximum(log_odds, 0) + np.log1p(small), axis=1)
        return value, (y - 0.5 - 0.5 * np.tanh(log_odds / 2)) @ x

    model = Model(lambda beta: both(beta)[0], dim, value_and_gradient=both)
    return model, *_large_sample(x, both, lambda t: 0.25 / np.cosh(t / 2) ** 2, truth)


def student(freedom=10):
    """Tails that bend the wrong way for Newton's method, far from the start."""
    centre, scale = np.array([5e4, -30.0, 2.0]), np.array([1e4, 1e-3, 1.0])

    def log_density(z):
        return -(freedom + 1) / 2 * np.log1p(((z - centre) / scale) ** 2 / freedom).sum(axis=1)

    def gradient(z):
        return -(freedom + 1) * (z - centre) / (freedom * scale**2 + (z - centre) ** 2)

    sd = scale * np.sqrt(freedom / (freedom - 2)) if freedom > 2 else scale
    return Model(log_density, 3, gradient), centre, sd


def cauchy():
    """It has no mean or sd, so these are its centre and scale."""
    return student(freedom=1)


def double_exponential():
    """No curvature anywhere but at the kink."""
    centre, scale = np.array([300.0, -2e5]), np.array([1e-2, 1e3])
    model = Model(
        lambda z: -np.abs((z - centre) / scale).sum(axis=1),
        2,
        lambda z: -np.sign(z - centre) / scale,
    )
    return model, centre, np.sqrt(2) * scale


def dirichlet():
    counts = np.array([400.0, 30, 9000, 12])
    model = Model(
        lambda w: np.log(w) @ (counts - 1),
        gradient=lambda w: {"w": (counts - 1) / w},
        parameters={"w": Simplex(4)},
    )
    mean = counts / counts.sum()
    return model, mean, np.sqrt(mean * (1 - mean) / (counts.sum() + 1))


def centred_groups(groups=40, unit=1000.0):
    """A centred hierarchy, whose density has no maximum. Flat priors; exact by a grid over τ."""
    rng = np.random.default_rng(5)
    y = unit * rng.normal(20, np.hypot(3, 1), groups)

    def both(mu, tau, theta):
        offset, miss = (theta - mu[:, None]) / tau[:, None], (y - theta) / unit
        squares = np.sum(offset**2, axis=1)
        return -(squares + np.sum(miss**2, axis=1)) / 2 - groups * np.log(tau), {
            "mu": offset.sum(axis=1) / tau,
            "tau": (squares - groups) / tau,
            "theta": miss / unit - offset / tau[:, None],
        }

    tau = unit * np.linspace(0.005, 12, 1200)[:, None]
    total = tau**2 + unit**2
    log_weight = -(groups - 1) / 2 * np.log(total) - groups * y.var() / (2 * total)
    weights, kept = np.exp(log_weight - log_weight.max())[:, 0], tau**2 / total
    means = np.hstack([y.mean() + 0 * tau, tau, y.mean() + kept * (y - y.mean())])
    theta_variance = kept * unit**2 + (1 - kept) ** 2 * total / groups
    variances = np.hstack([total / groups, 0 * tau, theta_variance + 0 * y])
    mean = np.average(means, axis=0, weights=weights)
    sd = np.sqrt(np.average(variances + (means - mean) ** 2, axis=0, weights=weights))
    parameters = {"mu": Real(), "tau": Positive(), "theta": Real(groups)}
    model = Model(lambda **z: both(**z)[0], parameters=parameters, value_and_gradient=both)
    return model, mean, sd
