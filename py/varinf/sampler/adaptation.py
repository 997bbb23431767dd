"""What the sampler learns in its warm-up: the posterior's shape, and a step size to suit it.

Hamiltonian Monte Carlo is at its best on a standard normal. So it runs on u, where z = scale @ u,
and the warm-up looks for the matrix `scale` that makes the posterior of u most like one. In other
texts, (scale @ scale.T)⁻¹ is the dense mass matrix, or metric.

The functions take the warm-up positions u and the gradients there, both `(chain, draw, dim)`.
"""

import math

import numpy as np

from varinf.arrays import Array


def rescaling(positions: Array, forces: Array, dense: bool = True) -> Array:
    """The matrix `(dim, dim)` by which to multiply the scale, or if not `dense`, a diagonal.

    Under a Gaussian, the positions have covariance Σ and the gradients Σ⁻¹. In a sample the two
    err in step, so the geometric mean of the first and the inverse of the second is close to Σ
    after far fewer draws than either needs alone.
    """
    if not dense:
        spread, stiffness = (np.sum(_centred(x) ** 2, axis=0) + 1 for x in (positions, forces))
        return (spread / stiffness) ** 0.25
    spread, stiffness = _covariance(positions), _covariance(forces)
    root = _power(spread, 0.5)
    return _power(root @ _power(root @ stiffness @ root, -0.5) @ root, 0.5)


def target_acceptance(positions: Array, forces: Array) -> float:
    """The acceptance rate to aim at: 0.8 for a Gaussian, rising to 0.9 as the curvature varies.

    Under a Gaussian, each force is a multiple of its position once the scale is right, and their
    correlation is −1. Otherwise some places bend more sharply than others, and the steps must be
    short enough for those.
    """
    u, force = _centred(positions), _centred(forces)
    product = np.sum(u**2, axis=0) * np.sum(force**2, axis=0)
    explained = np.sum(u * force, axis=0) ** 2 / np.maximum(product, np.finfo(float).tiny)
    return float(np.interp(1 - explained.min(), [0.05, 0.25], [0.8, 0.9]))


def adjusted_step_size(step_size: float, acceptance: float, target: float, moves: int) -> float:
    """Lengthen the step if the last move was more accurate than it need be, or else shorten it.

    The changes shrink as `moves` grows, so the step settles where the mean acceptance is `target`.
    """
    change = (acceptance - target) / (1 - target) / (moves + 5)
    return step_size * math.exp(max(change, -1))


def _centred(values: Array) -> Array:
    """All chains' rows, each from its own chain's mean, as the chains may be in different modes."""
    return (values - values.mean(axis=1, keepdims=True)).reshape(-1, values.shape[2])


def _covariance(values: Array) -> Array:
    rows = _centred(values)
    count, dim = rows.shape
    # A little of the identity leaves the scale as it is in directions that no draw has explored.
    return (rows.T @ rows + 0.2 * dim * np.eye(dim)) / count


def _power(matrix: Array, exponent: float) -> Array:
    values, vectors = np.linalg.eigh(matrix)
    return vectors * np.maximum(values, 1e-15 * values[-1]) ** exponent @ vectors.T
