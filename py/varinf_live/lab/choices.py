"""What the reader asks the lab to fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from varinf.message import Message
from varinf.regression import Priors
from varinf_live.lab.limits import Refusal

NARROWEST_PRIOR, WIDEST_PRIOR = 0.01, 100
_PRIORS = {
    "intercept_prior": Message("the intercept"),
    "slope_prior": Message("the slopes"),
    "noise_prior": Message("the noise sd"),
    "group_prior": Message("the groups' sds"),
}


@dataclass(frozen=True)
class Choices:
    """An empty `family`, `decimal` or `letter_case` is worked out from the table.

    Attributes:
        interactions: Each is two or more of the predictors.
        groups: For each column of groups, the predictors whose slopes vary with it.
        order: An outcome's categories, from the lowest.
        letter_case: "same" or "different", for categories that differ in nothing else.
    """

    outcome: str
    predictors: Sequence[str]
    family: str = ""
    categorical: Sequence[str] = ()
    decimal: str = ""
    centre: bool = False
    intercept_prior: float = Priors.intercept
    slope_prior: float = Priors.slope
    noise_prior: float = Priors.noise
    seed: int = 0
    interactions: Sequence[Sequence[str]] = ()
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    group_prior: float = Priors.group
    order: Sequence[str] = ()
    letter_case: str = ""

    @property
    def priors(self) -> Priors:
        for name, what in _PRIORS.items():
            if not NARROWEST_PRIOR <= (getattr(self, name) or 0) <= WIDEST_PRIOR:
                message = Message(
                    "The width of the prior for {what} must be a number from {low} to {high}.",
                    what=what,
                    low=NARROWEST_PRIOR,
                    high=WIDEST_PRIOR,
                )
                raise Refusal(message, name)
        return Priors(*(getattr(self, name) for name in _PRIORS))

    @property
    def formula(self) -> str:
        """As `varinf compare --formula` takes it."""

        def spelt(name: str) -> str:
            quoted = name if name.isidentifier() else f"`{name}`"
            return f"C({quoted})" if name in self.categorical else quoted

        terms = [*map(spelt, self.predictors)] or ["1"]
        terms += [":".join(map(spelt, names)) for names in self.interactions]
        terms += [
            f"({' + '.join(['1', *map(spelt, slopes)])} | {spelt(group)})"
            for group, slopes in self.groups.items()
        ]
        return f"{spelt(self.outcome)} ~ {' + '.join(terms)}"
