"""Gradients that nobody wrote by hand, from autograd."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from autograd import make_vjp

from varinf.arrays import Array
from varinf.errors import ModelError
from varinf.model import derivatives  # noqa: F401
from varinf.model.mistakes import UNTRACEABLE, not_differentiable


def differentiate(log_density: Callable[[Any], Any], z: Any) -> tuple[Array, Any]:
    """The values and their gradient, which is shaped like `z`: an array or a dict of arrays."""
    try:
        with warnings.catch_warnings():
            # A constant density has gradient zero, and the fit says that it is flat.
            warnings.filterwarnings("ignore", "Output seems independent of input")
            backward, values = make_vjp(log_density)(z)
        # Each value depends on its own row alone, so the gradient of their sum holds them all.
        return np.asarray(values, dtype=float), backward(np.ones(np.shape(values)))
    except (ModelError, np.linalg.LinAlgError):
        raise
    except UNTRACEABLE as error:
        raise not_differentiable(error, ", or pass gradient= to Model") from error
