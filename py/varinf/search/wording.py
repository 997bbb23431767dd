"""A model's points and faults, in the words of its own parameters."""

import numpy as np

from varinf.arrays import Array
from varinf.gaussian import Gaussian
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
    try:
        model.source.value(point[None])
    except np.linalg.LinAlgError as error:
        return Message(
            "Linear algebra fails there: {error}. Check the matrix, and if it is a covariance, "
            "add a little to its diagonal.",
            error=str(error),
        )
    back = model.source.unconstrain(z := model.source.constrain(point[None]))[0]
    if not np.isfinite(back).all() and np.isfinite(z).all():
        return Message(
            "There {name} is so near the edge of its range that it rounds to the edge itself. "
            "Give it a prior that puts less weight there.",
            name=model.free_names[int(np.argmin(np.isfinite(back)))],
        )
    return model.source.explain(point) or Message(
        "Look for NaN or infinite values in the data, and declare a constraint for each bounded "
        "parameter."
    )


def not_finite(model: Model, q: Gaussian) -> Message:
    """Why a fit fails when its draws reach a place where the model has no value."""
    noise = np.random.default_rng(0).standard_normal((min(1024, 2**20 // q.dim + 1), q.dim))
    points = q.transform(np.vstack([noise, 2 * noise]))
    with np.errstate(all="ignore"):
        faulty = points[~np.isfinite(model.log_density(points))]
        if not len(faulty):
            return Message(
                "The log density or its gradient is NaN or infinite at some draws from q."
            )
        return Message(
            "The log density is NaN or infinite at some draws from q, such as {point}. {why}",
            point=describe(model, faulty[0]),
            why=why_not_finite(model, faulty[0]),
        )
