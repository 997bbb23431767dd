"""A model's points and faults, in the words of its own parameters."""

from varinf.arrays import Array
from varinf.message import Message
from varinf.model import Model


def first_few(items: list[str]) -> str:
    return ", ".join(items[:6] + ["…"] * (len(items) > 6))


def describe(model: Model, point: Array) -> str:
    """A point `(dim,)` as the model's named values."""
    values = model.constrain(point[None])[0]
    return first_few([f"{n} = {v:.4g}" for n, v in zip(model.names, values, strict=True)])


def why_not_finite(model: Model, point: Array) -> Message:
    """The likeliest cause of a density that has no value at `point`, with its cure."""
    return Message(
        "Look for NaN or infinite values in the data, and declare a constraint for each bounded "
        "parameter."
    )


def not_finite() -> str:
    """Why a fit fails when its draws reach a place where the model has no value."""
    return Message(
        "The log density or its gradient is NaN or infinite at some draws from q. Declare a "
        "constraint for each bounded parameter, and check that the posterior is proper."
    )
