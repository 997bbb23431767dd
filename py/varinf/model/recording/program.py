"""The steps that some results need, written out as a Python function with no loop or branch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from autograd.tracer import isbox

from varinf.arrays import Array
from varinf.model.batches import batch_size
from varinf.model.recording.lifting import Padded, lifted
from varinf.model.recording.moves import gather
from varinf.model.recording.tape import Step, Tape


class Program:
    """Call it with points `(n, dim)` for a list of results, each `(n, ...)`.

    Attributes:
        batch_size: How many points suit one call, judged by the arrays that it makes.
    """

    def __init__(self, tape: Tape, results: Sequence[Any]) -> None:
        outputs = [each._node if isbox(each) else np.array(each) for each in results]
        steps = _needed(tape, outputs)
        last_use = {parent: step for step in steps for parent in step.parents}
        last_use |= dict.fromkeys([tape.root, *(o for o in outputs if type(o) is Step)], tape.root)
        namespace: dict[str, Any] = {}
        names, spare, lines = {tape.root: "point"}, [], ["def run(point):"]

        def spelt(arg: Any) -> str:
            if type(arg) is Step:
                return names[arg]
            if type(arg) is Padded:
                return f"{names[arg.step]}[:{', None' * arg.axes}]"
            namespace[name := f"c{id(arg)}"] = arg
            return name

        alive = most_alive = largest = tape.root.value.size
        for step in steps:
            function, args = lifted(step)
            call = f"{spelt(function)}({', '.join(map(spelt, args))})"
            alive += step.value.size
            most_alive, largest = max(most_alive, alive), max(largest, step.value.size)
            # A name is used again as soon as it can be, which frees its array.
            for parent in dict.fromkeys(step.parents):
                if last_use[parent] is step:
                    spare.append(names[parent])
                    alive -= parent.value.size
            names[step] = spare.pop() if spare else f"v{len(names)}"
            lines.append(f"{names[step]} = {call}")

        def returned(output: Step | Array) -> str:
            if type(output) is not Step:
                return f"{spelt(output[None])}.repeat(len(point), 0)"
            return names[output] + ".copy()" * (output.fun in (gather, None))

        lines.append(f"return [{', '.join(map(returned, outputs))}]")
        exec("\n ".join(lines), namespace)
        self.run = namespace["run"]
        # Once it has freed so large a block, glibc stops giving smaller ones back after every call.
        np.empty(2**21)
        self.batch_size = batch_size(8 * most_alive, 8 * largest)

    def __call__(self, points: Array) -> list[Array]:
        return self.run(points)


def _needed(tape: Tape, outputs: Sequence[Step | Array]) -> list[Step]:
    needed = {output for output in outputs if type(output) is Step}
    for step in reversed(tape.steps):
        if step in needed:
            needed.update(step.parents)
    return [step for step in tape.steps[1:] if step in needed]
