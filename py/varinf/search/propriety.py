"""Whether a posterior has an end in every direction. The fits and the sampler ask the same way."""

import math

import numpy as np

from varinf.arrays import Array
from varinf.fixed_draws import Survey, balanced_noise, survey
from varinf.gaussian import Gaussian
from varinf.message import Message
from varinf.model import Model
from varinf.search.newton import approach
from varinf.search.wording import first_few

NARROWEST = 1e-10
"""A ridge whose width is a smaller share of its length than this counts as endless."""
_RESOLVED = 3e-7  # One measurement of the curvature, in 16 digits, tells no narrower ridges apart.


def flatness(model: Model, here: Survey) -> str:
    """A message naming a direction in which the posterior has no end, or "" if none is seen."""
    if not here.sees_correlation or here.q.sd.max() > 1e15:
        return runaway(model, here.q)
    if _thinness(_shape(here))[0] < _RESOLVED:
        # A full-rank q measures the curvature in its own units, so each step adds more digits.
        noise = balanced_noise(2 * model.dim + 4, model.dim, np.random.default_rng(0))
        closer = survey(model.value_and_gradient, Gaussian(here.q.mean, here.q.factor), noise)
        if closer.elbo > -math.inf:
            here = approach(model.value_and_gradient, closer, tolerance=0.1)
    return runaway(model, here.q) or runaway(model, Gaussian(here.q.mean, _shape(here)))


def runaway(model: Model, q: Gaussian) -> str:
    """A message if q has grown without limit, along a parameter or along a ridge, or else ""."""
    extent = q.sd + 1e-5 * np.abs(q.mean)  # Either may have run away.
    if not extent.max() < 1e15:
        return improper(model, ~(extent < 1e-3 * extent.max()))
    if q.scale.ndim == 2:
        thinness, along = _thinness(q.scale)
        if thinness < NARROWEST:
            return improper(model, along > 0.9 * along.max())
    return ""


def _shape(here: Survey) -> Array:
    """The posterior's axes in columns, each as long as the posterior is wide that way."""
    axes, widths = here.reach
    return here.q.factor @ (axes * widths)


def _thinness(shape: Array) -> tuple[float, Array]:
    """The shortest axis over the longest, and each parameter's part in that, in its own widths."""
    directions, lengths, _ = np.linalg.svd(shape / np.linalg.norm(shape, axis=1)[:, None])
    return lengths[-1] / lengths[0], np.abs(directions[:, 0])


def endless_tails(model: Model, q: Gaussian) -> str:
    """A message if a billion sds along some axis there is still mass to speak of, or else ""."""
    columns = np.arange(min(model.dim, 512, 2**20 // model.dim + 1))
    shifts = 1e9 * q.sd * (columns[:, None] == np.arange(model.dim))
    values = model.log_density(q.mean + np.vstack([0 * q.mean, shifts, -shifts]))
    # Density times distance: it stays level for tails like 1/|z|, and a Cauchy's falls by 21 nats.
    mass = values[1:].reshape(2, -1) + math.log(1e9) - values[0]
    involved = np.zeros(model.dim, dtype=bool)
    involved[columns] = np.any(np.isfinite(mass) & (mass > -10), axis=0)
    return improper(model, involved) if involved.any() else ""


def improper(model: Model, involved: Array) -> str:
    """Why a search fails when the posterior has no end in the free numbers marked `involved`."""
    names = [name for name, flat in zip(model.free_names, involved, strict=True) if flat]
    return Message(
        "The posterior is flat, or keeps rising, along a direction that involves {names}, so it "
        "may be improper. Give each parameter a proper prior, or remove one that the data cannot "
        "identify.",
        names=first_few(names),
    )
