"""Several searches or chains, sharing each call of the model.

One call of a batched density costs about the same for one point as for many. So such work is
written as a generator: `values, gradients = yield points` asks about a batch, and `together`
answers all the tasks with one call.
"""

from collections.abc import Generator, Sequence
from typing import TypeVar

import numpy as np

from varinf.arrays import Array
from varinf.fixed_draws import Target

T = TypeVar("T")
Asking = Generator[Array, tuple[Array, Array], T]
"""Work that yields points `(n, dim)`, is sent their values and gradients, and returns a `T`."""


def together(tasks: Sequence[Asking[T]], target: Target) -> list[T]:
    """Run the tasks to their ends, with one call of `target` for each round of questions."""
    results, questions = {}, {}
    answers: dict = dict.fromkeys(tasks)
    while True:
        for task, answer in answers.items():
            try:
                questions[task] = task.send(answer)
            except StopIteration as finished:
                results[task] = finished.value
        if not questions:
            return [results[task] for task in tasks]
        values, gradients = target(np.concatenate(list(questions.values())))
        answers, start = {}, 0
        for task, points in questions.items():
            end = start + len(points)
            answers[task], start = (values[start:end], gradients[start:end]), end
        questions = {}
