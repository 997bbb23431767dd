"""The five reference posteriors, each with a hand-written gradient and for autograd.

`load(folder, name)` gives the model with the reference means and sds. Every density keeps its
constants (a flat prior counts as 1), and works through the rows, not from sufficient statistics.
"""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from varinf import eight_schools
from varinf.constraints import Interval, Ordered, Positive, Real
from varinf.model import Model

NAMES = ["kidiq", "earnings", "kilpisjarvi", "low_dim_gauss_mix", "eight_schools"]
LOG_ROOT_2PI = math.log(2 * math.pi) / 2


@dataclass(frozen=True)
class Posterior:
    """`mean` and `sd` describe the columns of `reported(draws)`, for constrained draws."""

    model: Model
    mean: np.ndarray
    sd: np.ndarray
    reported: Callable = np.asarray


def normal(xp, x, mean, sd):
    return -0.5 * ((x - mean) / sd) ** 2 - xp.log(sd) - LOG_ROOT_2PI


def regression(xp, x, y, log_prior, prior_gradient):
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)

    def from_residuals(beta, sigma, residuals):
        squares = xp.sum(residuals**2, axis=1)
        value = -squares / (2 * sigma**2) - len(y) * (xp.log(sigma) + LOG_ROOT_2PI)
        return value + log_prior(beta, sigma), squares

    def log_density(beta, sigma):
        return from_residuals(beta, sigma, y - beta[:, :1] - beta[:, 1:] * x)[0]

    def both(beta, sigma):
        residuals = y - beta[:, :1] - beta[:, 1:] * x
        value, squares = from_residuals(beta, sigma, residuals)
        by_beta, by_sigma = prior_gradient(beta, sigma)
        pull = np.column_stack([residuals.sum(axis=1), residuals @ x]) / sigma[:, None] ** 2
        return value, {
            "beta": pull + by_beta,
            "sigma": squares / sigma**3 - len(y) / sigma + by_sigma,
        }

    parameters = {"beta": Real(2), "sigma": Positive()}
    return Model(log_density, parameters=parameters, value_and_gradient=both if xp is np else None)


def kidiq(xp, data):
    return regression(
        xp,
        data["mom_iq"],
        data["kid_score"],
        lambda beta, sigma: math.log(2 / (2.5 * math.pi)) - xp.log1p((sigma / 2.5) ** 2),
        lambda beta, sigma: (0, -2 * sigma / (2.5**2 + sigma**2)),
    )


def earnings(xp, data):
    return regression(xp, data["height"], np.log(data["earn"]), lambda *_: 0, lambda *_: (0, 0))


def kilpisjarvi(xp, data):
    mean = np.array([data["pmualpha"], data["pmubeta"]])
    sd = np.array([data["psalpha"], data["psbeta"]])
    return regression(
        xp,
        data["x"],
        data["y"],
        lambda beta, sigma: xp.sum(normal(xp, beta, mean, sd), axis=1),
        lambda beta, sigma: ((mean - beta) / sd**2, 0),
    )


def low_dim_gauss_mix(xp, data):
    y = np.array(data["y"])

    def log_prior(mu, sigma, theta):
        normals = xp.sum(normal(xp, mu, 0, 2.0) + normal(xp, sigma, 0, 2.0) + math.log(2), axis=1)
        return normals + 4 * xp.log(theta * (1 - theta)) + math.log(630)

    def components(mu, sigma, theta):
        for k, weight in enumerate([theta, 1 - theta]):
            score = (y - mu[:, k, None]) / sigma[:, k, None]
            yield score, (xp.log(weight / sigma[:, k]) - LOG_ROOT_2PI)[:, None] - score**2 / 2

    def log_density(mu, sigma, theta):
        (_, first), (_, second) = components(mu, sigma, theta)
        return log_prior(mu, sigma, theta) + xp.sum(xp.logaddexp(first, second), axis=1)

    def both(mu, sigma, theta):
        (left, first), (right, second) = components(mu, sigma, theta)
        total = np.logaddexp(first, second)
        share = np.exp(first - total)
        pairs = [(share, left), (1 - share, right)]
        count = share.sum(axis=1)
        by_mu = np.column_stack([np.vecdot(r, score) for r, score in pairs])
        by_sigma = np.column_stack([np.vecdot(r, score**2 - 1) for r, score in pairs])
        return log_prior(mu, sigma, theta) + total.sum(axis=1), {
            "mu": by_mu / sigma - mu / 4,
            "sigma": by_sigma / sigma - sigma / 4,
            "theta": (count + 4) / theta - (len(y) - count + 4) / (1 - theta),
        }

    parameters = {"mu": Ordered(2), "sigma": Positive(2), "theta": Interval(0, 1)}
    return Model(log_density, parameters=parameters, value_and_gradient=both if xp is np else None)


def schools(xp, data):
    if xp is np:
        return eight_schools.non_centred()
    y, errors = np.array(data["y"], dtype=float), np.array(data["sigma"], dtype=float)

    def log_density(mu, tau, offset):
        theta = mu[:, None] + tau[:, None] * offset
        each = normal(xp, offset, 0, 1.0) + normal(xp, y, theta, errors)
        half_cauchy = math.log(2 / (5 * math.pi)) - xp.log1p(tau**2 / 25)
        return normal(xp, mu, 0, 5.0) + half_cauchy + xp.sum(each, axis=1)

    return Model(log_density, parameters={"mu": Real(), "tau": Positive(), "offset": Real(8)})


def load(folder, name, autograd=False):
    """One of `NAMES`. Eight schools is non-centred, and is reported as μ, τ and θ."""
    record = json.loads((folder / f"{name}.json").read_text())
    if autograd:
        import autograd.numpy as xp
    else:
        xp = np
    build = dict(
        zip(NAMES, [kidiq, earnings, kilpisjarvi, low_dim_gauss_mix, schools], strict=True)
    )
    model = build[name](xp, record["data"])
    moments = np.array([(entry["mean"], entry["sd"]) for entry in record["reference"].values()])
    if name == "eight_schools":
        return Posterior(model, *np.roll(moments, 2, axis=0).T, eight_schools.to_centred)
    return Posterior(model, *moments.T)
