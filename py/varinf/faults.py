"""What a fit can find wrong with a model: no finite start, a wrong gradient, no end."""

import math

import numpy as np

from varinf.arrays import Array
from varinf.errors import DensityError, GradientError
from varinf.fixed_draws import Survey, survey
from varinf.gaussian import Gaussian
from varinf.message import Message
from varinf.model import Model


def describe(model: Model, point: Array) -> str:
    """A point `(dim,)` as the model's named values, for a message."""
    values = model.constrain(point[None])[0]
    return _first_few([f"{n} = {v:.4g}" for n, v in zip(model.names, values, strict=True)])


def _first_few(items: list[str]) -> str:
    return ", ".join(items[:6] + ["…"] * (len(items) > 6))


def default_start(model: Model, rng: np.random.Generator) -> Array:
    """A point `(dim,)` near 0. It is not 0 itself, which symmetry often makes a saddle."""
    near = rng.uniform(-0.5, 0.5, model.dim) * 0.1 ** np.arange(8)[:, None]
    values = np.nan_to_num(model.log_density(near), nan=-np.inf, posinf=-np.inf, neginf=-np.inf)
    if values.max() > -np.inf:
        # With inputs in large units, even a small step from 0 can be ruinous.
        return near[np.argmax(values >= values.max() - 10)]
    far = rng.uniform(-1, 1, (64, model.dim)) * np.geomspace(1, 1e4, 64)[:, None]
    far = np.vstack([np.abs(far), far])
    finite = np.isfinite(model.log_density(far))
    return far[np.argmax(finite)] if finite.any() else near[0]


def first_survey(model: Model, start: Array, noise: Array, full: bool) -> Survey:
    """A survey of a very narrow q at `start`, or an error that says what is not finite there."""
    for width in (1e-3, 1e-6, 1e-9):
        scale = width * np.maximum(1, 1e-6 * np.abs(start))
        q = Gaussian(start, np.diag(scale) if full else scale)
        here = survey(model.value_and_gradient, q, noise)
        if here.elbo > -math.inf:
            return here
    points = np.vstack([start, here.q.transform(noise)])
    values, gradients = model.value_and_gradient(points)
    if not np.isfinite(values).all():
        row = np.argmin(np.isfinite(values))
        raise DensityError(
            f"The log density is {values[row]} at {describe(model, points[row])}, and no finite "
            "place to start was found. Look for NaN or infinite values in the data, declare a "
            "constraint for each bounded parameter, or pass a start= where it is finite."
        )
    row, column = np.unravel_index(np.argmax(np.abs(gradients)), gradients.shape)
    raise GradientError(
        f"The gradient in {model.free_names[column]} is {gradients[row, column]:.4g} at "
        f"{describe(model, points[row])}, where the log density is {values[row]:.4g}. "
        "Correct the gradient, or pass a start= nearer to the posterior."
    )


def require_right_gradient(model: Model, q: Gaussian, rng: np.random.Generator) -> None:
    """Raise a `GradientError` if finite differences contradict the gradient at a draw from q."""
    point = q.sample(1, rng)
    (value,), (gradient,) = model.value_and_gradient(point)
    suspects = np.sort(rng.permutation(model.dim)[:512])
    estimates = np.empty((0, len(suspects)))
    for fraction in (1e-2, 1e-3, 1e-5):
        steps = fraction * q.sd[suspects] + 1e-12 * np.abs(point[0, suspects])
        shifts = steps[:, None] * (suspects[:, None] == np.arange(model.dim))
        up, down = model.log_density(np.vstack([point + shifts, point - shifts])).reshape(2, -1)
        slopes = (up - down) / (2 * steps)
        allowed = 2e-3 * np.abs(slopes) + 1e-13 * (1 + abs(value)) / steps
        differs = np.abs(slopes - gradient[suspects]) > allowed
        suspects, estimates = suspects[differs], np.vstack([estimates, slopes])[:, differs]
        if not len(suspects):
            return
    # Kinks and rounding also spoil differences, but then the step sizes disagree among themselves.
    for column, (coarse, middle, fine) in zip(suspects, estimates.T, strict=True):
        if middle and abs(middle - gradient[column]) > 30 * min(
            abs(middle - coarse), abs(middle - fine)
        ):
            raise GradientError(
                f"The gradient does not match the log density. At {describe(model, point[0])}, "
                f"the slope in {model.free_names[column]} (unconstrained) is {middle:.5g} by "
                f"finite differences, but the gradient gives {gradient[column]:.5g}."
            )


def flatness(model: Model, here: Survey) -> str:
    """A message naming a direction in which the posterior has no end, or "" if none is seen."""
    extent = here.q.sd + 1e-5 * np.abs(here.q.mean)  # Either may have run away.
    if extent.max() > 1e15:
        involved = extent > 1e-3 * extent.max()
    elif here.sees_correlation:
        # The posterior's axes, with every parameter in units of its own width. A ridge a million
        # times longer than it is wide cannot be told from an endless one in 16 digits.
        axes, widths = here.reach
        shape = here.q.factor @ (axes * widths)
        directions, lengths, _ = np.linalg.svd(shape / np.linalg.norm(shape, axis=1)[:, None])
        if lengths[-1] > 3e-7 * lengths[0]:
            return ""
        involved = np.abs(directions[:, 0]) > 0.9 * np.abs(directions[:, 0]).max()
    else:
        return ""
    return improper(model, involved)


def endless_tails(model: Model, q: Gaussian) -> str:
    """A message if a billion sds along some axis there is still mass to speak of, or else ""."""
    columns = np.arange(min(model.dim, 512))
    shifts = 1e9 * q.sd * (columns[:, None] == np.arange(model.dim))
    values = model.log_density(q.mean + np.vstack([0 * q.mean, shifts, -shifts]))
    # Density times distance: it stays level for tails like 1/|z|, and a Cauchy's falls by 21 nats.
    mass = values[1:].reshape(2, -1) + math.log(1e9) - values[0]
    involved = np.zeros(model.dim, dtype=bool)
    involved[columns] = np.any(np.isfinite(mass) & (mass > -10), axis=0)
    return improper(model, involved) if involved.any() else ""


def improper(model: Model, involved: Array) -> str:
    """Why a fit fails when the posterior has no end in the free numbers marked `involved`."""
    names = [name for name, flat in zip(model.free_names, involved, strict=True) if flat]
    return Message(
        "The posterior is flat along a direction that involves {names}, so it may be improper. "
        "Give each parameter a proper prior, or remove one that the data cannot identify.",
        names=_first_few(names),
    )


def not_finite() -> str:
    """Why a fit fails when its draws reach a place where the model has no value."""
    return Message(
        "The log density or its gradient is NaN or infinite at some draws from q. Declare a "
        "constraint for each bounded parameter, and check that the posterior is proper."
    )
