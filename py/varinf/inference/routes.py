"""The three routes to checked draws, tried in order of cost."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np

from varinf.arrays import Array, Progress
from varinf.chains import Chains
from varinf.fixed_draws import Survey
from varinf.gaussian import Gaussian
from varinf.inference.beyond import missed_variance
from varinf.inference.correction import Weighted, corrected
from varinf.inference.locating import locate, well_centred
from varinf.inference.long_run import STEADY, Kept, sampled
from varinf.inference.posterior import Evidence, Posterior
from varinf.message import Message
from varinf.model import Model, require_model
from varinf.model.evaluation import watching
from varinf.output.progress import FleetingLine, Pace, reporter
from varinf.sampler.walk import Stalled
from varinf.search.regions import Start

DRAWS = 4000


def infer(
    model: Model,
    seed: int = 0,
    max_seconds: float | None = None,
    *,
    start: Start = None,
    progress: Progress | bool = True,
) -> Posterior:
    """Draws from the posterior that have passed their checks, by the cheapest route that passes.

    It fits a Gaussian and looks for other modes. If importance weights confirm the fit, the draws
    are the fit's. If they can correct it, they do. Otherwise the sampler starts from the fit, and
    runs until it has converged or shows that it will not.

    Args:
        model: Any model.
        seed: Without `max_seconds`, the same seed gives the same draws on the same machine.
        max_seconds: After this long, return the best draws so far, as not trusted.
        start: A further place to search from: a dict of constrained values by name.
        progress: `True` for a line on stderr while the work is slow, `False` for none, or a
            function of the stage and the fraction done.

    Returns:
        The draws. Print them, or look at `trusted`, before relying on them.

    Raises:
        ModelError: If the density is nowhere finite or is flat in some direction, or the gradient
            is wrong.
    """
    require_model(model)
    if max_seconds is not None and not max_seconds > 0:
        raise ValueError(f"max_seconds must be above 0, or None, but is {max_seconds!r}.")
    deadline, line = time.monotonic() + (max_seconds or math.inf), FleetingLine()
    pace = Pace(line if progress is True else reporter(progress))

    def tick() -> None:
        if time.monotonic() > deadline:
            raise _OutOfTime
        pace.tick()

    with ExitStack() as stack, np.errstate(all="ignore"):
        stack.callback(line.erase)
        search = _Search(model, np.random.default_rng(seed), pace, stack)
        try:
            with watching(tick):
                return search.run(start)
        except _OutOfTime:
            reason = Message("Its {seconds:g} seconds ran out first.", seconds=max_seconds)
        except Stalled as stall:
            reason = Message(str(stall).partition(": check")[0] + ".")
        return search.best_so_far(reason)


class _OutOfTime(Exception):
    pass


class _Search:
    """One call of `infer`. It works on `model`, which may be the `given` one recentred."""

    def __init__(
        self, given: Model, rng: np.random.Generator, pace: Pace, stack: ExitStack
    ) -> None:
        self.given = self.model = given
        self.rng, self.pace, self.stack = rng, pace, stack
        self.evaluation = stack.enter_context(given.recorded())
        self.reasons: list[Message] = []
        self.kept: Kept | None = None
        self._elbo = -math.inf
        self._fall_back_on(Gaussian(np.zeros(given.dim), np.ones(given.dim)))

    def run(self, start: Start) -> Posterior:
        self.pace.expect("Fitting", 0.3)
        self.model, starts = well_centred(self.given, self.rng, self._note_climb)
        self.evaluation = self.stack.enter_context(self.model.recorded())
        if start is not None:
            z = self.given.constrain(self.given.free_point(start)[None])
            starts = np.vstack([self.model.source.unconstrain(z), starts])
        self.pace.expect("Fitting", 1)
        top, others = locate(self.model, starts, self.rng, self._note_climb)
        self._fall_back_on(q := top.q)
        if others:
            self.reasons.append(Message("The posterior seems to have more than one mode."))
        elif q.scale.ndim == 1:
            self.reasons.append(Message("There are too many unknowns for importance weights."))
        else:
            self.pace.expect("Weighing draws", 1)
            found = corrected(self.model, q, self.rng, self._note_weights)
            if found.passes:
                return self._from_weights(found, q)
            self.reasons.append(
                Message(
                    "Importance weights could not correct the fit: {count:,} draws were worth "
                    "{worth:,.0f}, with Pareto k {k:z.2f}.",
                    count=len(found.u),
                    worth=found.worth,
                    k=found.k,
                )
            )
        chains = sampled(self.model, [q, *others], self.rng, self.pace, self._note_chains)
        return self._from_chains(chains, chains.reliable)

    def best_so_far(self, why: Message) -> Posterior:
        self.reasons.insert(0, why)
        if self.kept and self.kept.moves:
            return self._from_chains(self.kept.chains(), False)
        method, draws = self._fallback
        return self._posterior(draws()[None], False, method)

    def _fall_back_on(self, q: Gaussian) -> None:
        model, count = self.model, min(DRAWS, max(2**22 // q.dim, 100))
        self._fallback: tuple[str, Callable[[], Array]]
        self._fallback = "fit", lambda: model.constrain(q.sample(count, self.rng))

    def _note_climb(self, here: Survey) -> bool:
        if here.elbo > self._elbo:
            self._elbo = here.elbo
            self._fall_back_on(here.q)
        return False

    def _note_weights(self, found: Weighted) -> None:
        if found.worth > 100:
            self._fallback = (
                "importance",
                lambda: self.model.constrain(found.resampled(DRAWS, self.rng)),
            )

    def _note_chains(self, kept: Kept) -> None:
        self.kept = kept

    def _from_weights(self, found: Weighted, q: Gaussian) -> Posterior:
        values = {"count": len(found.u), "worth": found.worth, "k": max(found.k, -1)}
        if found.confirms(q):
            method, u = "fit", q.sample(DRAWS, self.rng)
            why = Message(
                "A Gaussian fit needed no correction, as {count:,} weighted draws showed. They "
                "were worth {worth:,.0f} independent ones, with Pareto k {k:z.2f}.",
                **values,
            )
        else:
            method, u = "importance", found.resampled(DRAWS, self.rng)
            why = Message(
                "A Gaussian fit was a little off, and importance weights corrected it. Their "
                "{count:,} draws are worth {worth:,.0f} independent ones, with Pareto k {k:z.2f}.",
                **values,
            )
        self.reasons.append(why)
        evidence = Evidence(*found.log_evidence) if self.given.source.normalised else None
        z = self.model.constrain(u)
        squares = ((z - z.mean(axis=0)) / z.std(axis=0)) ** 2
        trusted = self._leaves_nothing_out(u, z, squares.std(axis=0) / (2 * found.worth**0.5))
        return self._posterior(z[None], trusted, method, evidence=evidence if trusted else None)

    def _from_chains(self, chains: Chains, trusted: bool) -> Posterior:
        if trusted:
            why = Message(
                "So the sampler ran from the fit. Its draws are worth at least {worth:,.0f} "
                "independent ones, with R-hat at most {r_hat:.3f}.",
                worth=float(min(chains.ess.min(), chains.tail_ess.min())),
                r_hat=float(chains.r_hat.max()),
            )
            self.reasons.append(why)
            u = np.reshape(chains.unconstrained, (-1, self.model.dim))  # type: ignore[arg-type]
            trusted = self._leaves_nothing_out(u, chains.draws.reshape(len(u), -1), chains.sd_noise)
        else:
            self.reasons += [Message("So the sampler ran from the fit."), *chains.problems]
        return self._posterior(chains.draws, trusted, "sampler", diverging=chains.diverging)

    def _leaves_nothing_out(self, u: Array, z: Array, sd_noise: Array) -> bool:
        """The last check of draws that have passed their own. It also remarks on a long tail."""
        if missed := missed_variance(self.model, u, z, self.rng):
            self.reasons.insert(0, missed)
        elif np.nanmax(sd_noise) >= STEADY:
            tail = Message(
                "{name} has so long a tail that its sd is uncertain, or infinite. "
                "Use its interval.",
                name=self.model.names[int(np.nanargmax(sd_noise))],
            )
            self.reasons.append(tail)
        return missed is None

    def _posterior(self, z: Array, trusted: bool, method: str, **more: Any) -> Posterior:
        if self.evaluation.unrecorded:
            slow = Message(
                "It would be quicker if it could be recorded, but the model {why}.",
                why=self.evaluation.unrecorded,
            )
            self.reasons.append(slow)
        return Posterior.of(self.given, z, trusted, method, self.reasons, **more)
