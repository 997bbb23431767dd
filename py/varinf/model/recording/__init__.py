"""Running a function of one point once, and then replaying its arithmetic on whole batches.

autograd works out what a function does, in Python, at every call. Here `tape` notes each operation
once, `reverse` adds those of the gradient, `lifting` gives each a leading batch axis, and `program`
writes them out as straight-line NumPy.
"""

from collections.abc import Callable, Sequence
from typing import Any

from varinf.arrays import Array
from varinf.model.recording.program import Program
from varinf.model.recording.reverse import gradient
from varinf.model.recording.tape import Tape, Unrecordable

__all__ = ["Program", "Recording", "Unrecordable"]


class Recording:
    """What `function` does to a point `(dim,)` on the way to each of its results.

    Raises:
        Unrecordable: If the operations themselves depend on the point, as after an `if`.
    """

    def __init__(self, function: Callable[[Any], Sequence[Any]], point: Array) -> None:
        self._tape = Tape(point)
        with self._tape.running():
            self._results = function(self._tape.root.box)

    def values(self) -> Program:
        """Gives each result for a batch."""
        return Program(self._tape, self._results)

    def value_and_gradient(self) -> Program:
        """Gives the one result, a scalar, and its gradient."""
        (value,) = self._results
        with self._tape.running():
            return Program(self._tape, [value, gradient(self._tape, value)])
