"""Finding a jump in the log density, which no gradient can see.

Along a segment, a continuous function changes by the integral of its slope. Halve the segment again
and again, and the trapezoid rule's error vanishes, even across a kink. At a jump it stays.
"""

import numpy as np

from varinf.gaussian import Gaussian
from varinf.message import Message
from varinf.model import Model
from varinf.search.wording import describe

SMALLEST_JUMP = 0.05  # In nats. One such jump moves a mean by at most 0.02 sd.
HALVINGS = 30


def hidden_jump(model: Model, q: Gaussian, rng: np.random.Generator) -> str:
    """A message if the log density jumps between two draws from q, or "" if it is not seen to."""
    points = q.sample(128, rng)
    values, gradients = model.value_and_gradient(points)
    most = len(points)
    left, right = np.arange(most - 1), np.arange(1, most)  # Each segment's ends, among the points.
    for _ in range(HALVINGS):
        rise = np.vecdot(gradients[left] + gradients[right], points[right] - points[left]) / 2
        errors = np.abs(values[right] - values[left] - rise)
        # A large value that was computed in single precision moves in steps of its own.
        suspect = errors > SMALLEST_JUMP + 1e-6 * np.minimum(abs(values[left]), abs(values[right]))
        if not suspect.any():
            return ""
        worst = np.argsort(np.where(suspect, -errors, 0))[: min(suspect.sum(), most)]
        left, right, size = left[worst], right[worst], float(errors[worst[0]])
        middles = (points[left] + points[right]) / 2
        middle = len(points) + np.arange(len(middles))
        heights, slopes = model.value_and_gradient(middles)
        points, gradients = np.vstack([points, middles]), np.vstack([gradients, slopes])
        values = np.append(values, heights)
        left, right = np.append(left, middle), np.append(middle, right)
    return Message(
        "The log density jumps by {size:.2g} near {point}. A gradient cannot see a jump, so the "
        "fit ignores it. Make the density continuous, or declare a constraint in place of a bound.",
        size=size,
        point=describe(model, middles[0]),
    )
