"""The benchmark's cases: the reference posteriors, and two made-up logistic regressions."""

import json

import numpy as np

from site_tests.support import hard_posteriors, posteriors
from varinf import Model

SYNTHETIC = {"100_parameters": (1000, 100), "100000_rows": (100_000, 5)}
CASES = [*posteriors.NAMES, *SYNTHETIC]


def data(folder, case):
    """The case's data by name, as arrays."""
    if case in SYNTHETIC:
        x, y, _ = hard_posteriors.logistic_data(*SYNTHETIC[case])
        return {"x": x, "y": y}
    record = json.loads((folder / f"{case}.json").read_text())
    return {name: np.array(values, dtype=float) for name, values in record["data"].items()}


def model(folder, case, autograd=False):
    """The case in varinf. The regressions have standard normal priors."""
    if case not in SYNTHETIC:
        return posteriors.load(folder, case, autograd).model
    x, y = data(folder, case).values()
    if autograd:
        import autograd.numpy as xp
    else:
        xp = np

    def from_log_odds(beta, log_odds):
        softplus = xp.maximum(log_odds, 0) + xp.log1p(xp.exp(-xp.abs(log_odds)))
        return xp.dot(log_odds, y) - xp.sum(softplus, axis=1) - xp.sum(beta**2, axis=1) / 2

    def both(beta):
        log_odds = beta @ x.T
        return from_log_odds(beta, log_odds), (y - 0.5 - 0.5 * np.tanh(log_odds / 2)) @ x - beta

    return Model(
        lambda beta: from_log_odds(beta, xp.dot(beta, x.T)),
        dim=x.shape[1],
        value_and_gradient=None if autograd else both,
    )
