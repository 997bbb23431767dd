"""Do the chains agree, and how many independent draws are they worth?

R-hat compares the spread between chains with the spread within them. The effective sample size
(ESS) discounts the draws for their autocorrelation. Both are taken on half chains, to catch drift,
and on ranks, so that heavy tails do no harm, as in "Rank-normalization, folding, and localization:
an improved R-hat for assessing convergence of MCMC", by Vehtari, Gelman, Simpson, Carpenter and
Bürkner.

Each function takes one quantity's draws, of shape `(chain, draw)`, or `(draw,)` for a single chain.
Each gives NaN if a draw is not finite or all are equal, since then nothing can be said. So test
`r_hat(draws) < 1.01`, which NaN fails, and not the opposite.
"""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from varinf.arrays import Array


def r_hat(draws: ArrayLike) -> float:
    """Rank-normalised split R-hat: below 1.01 if the chains agree in location and in spread."""
    halves = _halves(draws)
    if _uninformative(halves):
        return math.nan
    folded = np.abs(halves - np.median(halves))
    return max(
        _spread_ratio(_normal_scores(values)) for values in (halves, folded) if np.ptp(values) > 0
    )


def ess(draws: ArrayLike) -> float:
    """Bulk effective sample size: how many independent draws would locate the centre as well."""
    halves = _halves(draws)
    return math.nan if _uninformative(halves) else _effective_size(_normal_scores(halves))


def tail_ess(draws: ArrayLike) -> float:
    """Tail effective sample size: the same for the 5% and the 95% quantile, whichever is less."""
    halves = _halves(draws)
    if _uninformative(halves):
        return math.nan
    below = (1.0 * (halves <= end) for end in np.quantile(np.asarray(draws), [0.05, 0.95]))
    return min((_effective_size(each) for each in below if np.ptp(each)), default=math.nan)


def mcse(draws: ArrayLike) -> float:
    """The Monte Carlo standard error of the draws' mean: their sd over the root of their ESS."""
    halves = _halves(draws)
    if _uninformative(halves):
        return math.nan
    return float(np.std(np.asarray(draws), ddof=1)) / math.sqrt(_effective_size(halves))


def sd_noise(draws: Array) -> float:
    """The Monte Carlo error of the sd of one quantity's draws `(chain, draw)`, relative to it."""
    squares = (draws - draws.mean()) ** 2
    return mcse(squares) / (2 * squares.mean())


def _halves(draws: ArrayLike) -> Array:
    chains = np.atleast_2d(np.asarray(draws, dtype=float))
    if chains.ndim != 2 or len(chains) == 0 or chains.shape[1] < 4:
        raise ValueError(
            "draws should have shape (chain, draw), with at least 4 draws in a chain, "
            f"but has shape {np.shape(draws)}."
        )
    half = chains.shape[1] // 2
    return np.concatenate([chains[:, :half], chains[:, -half:]])


def _uninformative(chains: Array) -> bool:
    return not np.isfinite(chains).all() or np.ptp(chains) == 0


def _normal_scores(chains: Array) -> Array:
    """Each draw replaced by the standard normal quantile of its rank. Ties share a mean rank."""
    _, group, ties = np.unique(chains.ravel(), return_inverse=True, return_counts=True)
    doubled_ranks = 2 * np.cumsum(ties) - (ties - 1)
    return _scores(chains.size)[doubled_ranks - 2][group].reshape(chains.shape)


@lru_cache(maxsize=1)
def _scores(count: int) -> Array:
    """The quantiles for the ranks 1, 1½, 2 … `count`, which every parameter shares."""
    levels = (np.arange(2, 2 * count + 1) / 2 - 3 / 8) / (count + 1 / 4)
    return np.fromiter(map(NormalDist().inv_cdf, levels.tolist()), float)


def _variances(chains: Array) -> tuple[float, float]:
    """The variance within a chain, and the estimate of the posterior's from all of them."""
    within = chains.var(axis=1, ddof=1).mean()
    return within, within * (1 - 1 / chains.shape[1]) + chains.mean(axis=1).var(ddof=1)


def _spread_ratio(chains: Array) -> float:
    within, overall = _variances(chains)
    return math.sqrt(overall / within) if np.ptp(chains, axis=1).any() else math.inf


def _effective_size(chains: Array) -> float:
    length = chains.shape[1]
    # Padding to twice the length stops the Fourier transform from wrapping the chain around.
    spectrum = np.fft.rfft(chains - chains.mean(axis=1, keepdims=True), 2 * length)
    autocovariance = np.fft.irfft(np.abs(spectrum) ** 2)[:, :length].mean(axis=0) / length
    within, overall = _variances(chains)
    correlation = 1 - (within - autocovariance) / overall
    correlation[0] = 1

    # Geyer: in a reversible chain the sums of neighbouring lags are positive and fall. Where the
    # estimates stop doing so, they are noise.
    pairs = correlation[: 2 * max((length - 1) // 2, 1)].reshape(-1, 2).sum(axis=1)
    end = int(np.argmax(pairs <= 0)) if (pairs <= 0).any() else len(pairs) - 1
    last = correlation[2 * end] if pairs[end] >= 0 else max(correlation[2 * end], 0)
    steps_per_draw = 2 * np.minimum.accumulate(pairs[:end]).sum() - 1 + last
    return float(chains.size / max(steps_per_draw, 1 / math.log10(chains.size)))
