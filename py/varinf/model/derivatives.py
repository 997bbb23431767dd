"""Mends to autograd's derivatives, made when this is imported."""

import autograd.numpy as anp
from autograd.extend import defvjp
from autograd.numpy.numpy_vjps import unbroadcast_f

# autograd's own rules for these two give a gradient of the wrong shape when they broadcast.
defvjp(
    anp.where,
    None,
    lambda _, test, x, y: unbroadcast_f(x, lambda g: anp.where(test, g, 0.0)),
    lambda _, test, x, y: unbroadcast_f(y, lambda g: anp.where(test, 0.0, g)),
)
defvjp(anp.broadcast_to, lambda _, x, shape: unbroadcast_f(x, lambda g: g))
