"""The backward pass, run once on traced values so that it lands on the tape too.

The derivatives are autograd's own. Only indexing differs, since autograd's adds into arrays.
"""

from collections import defaultdict
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd.core import primitive_vjps
from autograd.numpy.numpy_vjps import unbroadcast
from autograd.tracer import isbox

from varinf.model import derivatives  # noqa: F401
from varinf.model.recording.moves import gather, scatter
from varinf.model.recording.tape import Step, Tape


def gradient(tape: Tape, output: Any) -> Any:
    """The gradient of a scalar at the tape's root. It is a plain array if it is constant."""
    slopes: dict[Step, Any] = {output._node: np.float64(1)} if isbox(output) else {}
    # Many entries of one array may be read one by one. Their slopes are put back all at once.
    pieces: dict[Step, list[tuple[Any, Any]]] = defaultdict(list)

    def pass_on(step: Step, slope: Any) -> None:
        slopes[step] = slopes[step] + slope if step in slopes else slope

    for step in [step for step in reversed(tape.steps) if step.active]:
        if step in pieces:
            indices, parts = zip(*pieces.pop(step), strict=True)
            pass_on(step, scatter(step.shape, indices, *parts))
        if step is tape.root or (slope := slopes.pop(step, None)) is None:
            continue
        if step.fun is gather:
            pieces[step.args[0]].append((step.args[1], slope))
            continue
        at = tuple(i for i, arg in enumerate(step.args) if type(arg) is Step and arg.active)
        for position, part in zip(at, _pulled_back(step, at, slope), strict=True):
            parent = step.args[position]
            if anp.shape(part) != parent.shape:
                part = unbroadcast(part, anp.metadata(parent.value))
            pass_on(parent, part)
    return slopes.get(tape.root, np.zeros(tape.root.shape))


def _pulled_back(step: Step, at: tuple[int, ...], slope: Any) -> Any:
    if step.fun is scatter:
        return [gather(slope, step.args[1][position - 2]) for position in at]
    args = tuple(arg.box if type(arg) is Step else arg for arg in step.args)
    return primitive_vjps[step.fun](at, step.box, args, step.kwargs)(slope)
