"""Looking for a mode that a fit has missed, by starting again from far away.

A fit that sits on one mode looks perfect from the inside: its weights are even, and chains that
start nearby agree with it. Only a different start can show that there is more.
"""

import math

import numpy as np

from varinf.arrays import Array, Progress
from varinf.automatic import advi
from varinf.errors import ModelError
from varinf.fit import Fit
from varinf.search.other_modes import SMALLEST_SHARE, is_separate, other_regions

MOST_REFITS = 4


def missed_mode(fit: Fit, also: Array, seed: int, report: Progress) -> Fit | None:
    """A fit to another mode of appreciable mass, or `None` if no start leads to one.

    Args:
        fit: A converged fit.
        also: Unconstrained points `(n, dim)` to start from, beside the usual ones.
        seed: For the starts and the new fits.
        report: Told when the search begins and ends.
    """
    model, found = fit.model, None
    family = "mean-field" if fit.family == "mean-field" else "full-rank"
    report("other starts", 0)
    # Climbing is far cheaper than fitting, and most climbs lead straight back to the fit.
    home, others = other_regions(model, fit.q, fit.elbo, np.random.default_rng(seed), also)
    for region in others[:MOST_REFITS]:
        try:
            other = advi(model, family, seed, start=region.q.mean)
        except ModelError:  # A far start may be somewhere that no fit can work.
            continue
        moved = np.any(np.abs(other.q.mean - fit.q.mean) > other.q.sd)
        away = any(is_separate(model, other.q, q.mean) for q in (fit.q, home.q))
        if other.converged and other.elbo > fit.elbo + math.log(SMALLEST_SHARE) and moved and away:
            found = other
            break
    report("other starts", 1)
    return found
