"""Gradients that nobody wrote by hand, from autograd."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from autograd import make_vjp

from varinf.arrays import Array
from varinf.errors import GradientError


def differentiate(log_density: Callable[[Any], Any], z: Any) -> tuple[Array, Any]:
    """A batch's values `(n,)` and its gradient, shaped like `z`: an array or a dict of arrays."""
    try:
        with warnings.catch_warnings():
            # A constant density has gradient zero, and the fit says that it is flat.
            warnings.filterwarnings("ignore", "Output seems independent of input")
            backward, values = make_vjp(log_density)(z)
        # Each value depends on its own row alone, so the gradient of their sum holds them all.
        return np.asarray(values, dtype=float), backward(np.ones(len(values)))
    except (TypeError, ValueError, AttributeError, NotImplementedError) as error:
        raise GradientError(
            "autograd cannot differentiate the log density. Write it with "
            "`import autograd.numpy as np` and autograd.scipy in place of NumPy, SciPy and math, "
            "without assigning into arrays, or pass gradient= to Model. "
            f"autograd stopped with {type(error).__name__}: {error}"
        ) from error
