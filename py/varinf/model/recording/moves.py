"""The two operations that stand for all indexing, reshaping and joining. Each undoes the other's
gradient, and both count positions along the flattened array."""

import math
from collections.abc import Sequence

import autograd.numpy as anp
import numpy as np
from autograd.extend import primitive
from autograd.numpy import numpy_wrapper
from autograd.numpy.numpy_boxes import ArrayBox

from varinf.arrays import Array


@primitive
def gather(source: Array, index: Array) -> Array:
    """The entries of `source` at `index`, in its shape."""
    return np.ravel(source)[index]


@primitive
def scatter(shape: tuple[int, ...], indices: Sequence[Array], *parts: Array) -> Array:
    """Zeros, to which each part is added at its index."""
    places, amounts = (np.concatenate([np.ravel(x) for x in each]) for each in (indices, parts))
    return np.bincount(places, amounts, math.prod(shape)).reshape(shape)


# Each only moves the entries of one argument, whose position is given, and may add zeros.
MOVES = {
    ArrayBox.__getitem__: 0,
    numpy_wrapper._array_from_scalar_or_array: 2,
    **dict.fromkeys([anp.reshape, anp.ravel, anp.squeeze, anp.expand_dims, anp.real, anp.conj], 0),
    **dict.fromkeys([anp.atleast_1d, anp.atleast_2d, anp.atleast_3d, anp.broadcast_to], 0),
    **dict.fromkeys([anp.transpose, anp.swapaxes, anp.moveaxis, anp.rollaxis, anp.roll], 0),
    **dict.fromkeys([anp.flipud, anp.fliplr, anp.rot90, anp.tile, anp.repeat], 0),
    **dict.fromkeys([anp.diag, anp.diagonal, anp.make_diagonal, anp.tril, anp.triu], 0),
}

# Each joins its arguments from this position on.
JOINS = {anp.concatenate_args: 1, anp.array_from_args: 2}


def is_range(index: Array) -> bool:
    """Whether it counts up in ones."""
    flat = index.ravel()
    return flat.size == 1 or bool(flat.size and (flat[1:] - flat[:-1] == 1).all())
