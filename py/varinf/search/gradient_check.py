"""Refusing a model whose gradient is not that of its density."""

import numpy as np

from varinf.errors import GradientError
from varinf.finite_differences import first_mismatch
from varinf.gaussian import Gaussian
from varinf.model import Model
from varinf.search.wording import describe


def require_right_gradient(model: Model, q: Gaussian, rng: np.random.Generator) -> None:
    """Raise a `GradientError` if finite differences contradict the gradient at a draw from q."""
    (point,) = q.sample(1, rng)
    (gradient,) = model.gradient(point[None])
    columns = np.sort(rng.permutation(model.dim)[: min(512, 2**20 // model.dim + 1)])
    # Across a narrow ridge, a parameter can move far less than its own sd.
    widths = q.conditional_sd + 1e-9 * np.abs(point)
    if wrong := first_mismatch(model.log_density, point, gradient, columns, widths, limit=2e-3):
        raise GradientError(
            f"The gradient does not match the log density. At {describe(model, point)}, the slope "
            f"in {model.free_names[wrong.column]} (unconstrained) is {wrong.slope:.5g} by finite "
            f"differences, but the gradient gives {gradient[wrong.column]:.5g}."
        )
