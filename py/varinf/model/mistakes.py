"""Slips that are common in a model's code, and that Python's own message does not explain."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from varinf.errors import GradientError, ShapeError

UNTRACEABLE = (TypeError, ValueError, AttributeError, NotImplementedError)
"""What goes wrong when autograd's boxes reach code that expects arrays."""


def require_arguments(
    function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> None:
    """Raise a `ShapeError` unless `function` can be called with these."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # Some compiled functions do not say.
        return
    try:
        signature.bind(*args, **kwargs)
    except TypeError as error:
        given = ", ".join(["…"] * len(args) + list(kwargs))
        raise ShapeError(
            f"The function takes ({', '.join(signature.parameters)}), but is given ({given}): "
            f"{error}. Check the spelling of each name."
        ) from None


def counts_from_one(error: Exception) -> str:
    """Advice if this is NumPy's error for an index just past the end, or else ""."""
    if re.search(r"index (\d+) is out of bounds for axis \d+ with size \1$", str(error)):
        return (
            "Python counts from 0. If an index counts from 1, as in R and Stan, subtract 1 from "
            "it. If not, the parameter needs one more entry."
        )
    return ""


def not_differentiable(error: Exception, remedy: str = "") -> GradientError:
    """For a function that works on arrays, and raised `error` on autograd's boxes."""
    if lacking := re.match(r"VJP of (\w+)", str(error)):
        return GradientError(
            f"autograd has no derivative for {lacking[1]}. Write it with indexing, arithmetic or "
            f"another function{remedy}."
        )
    return GradientError(
        "autograd cannot differentiate the log density. Write it with "
        "`import autograd.numpy as np` and autograd.scipy in place of NumPy, SciPy and math, "
        "on arrays (not pandas columns), with np.dot for .dot, and "
        f"without assigning into arrays{remedy}. "
        f"autograd stopped with {type(error).__name__}: {error}"
    )
