"""A regression as the library's model function, and the numbers that are reported from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from varinf.arrays import Array
from varinf.model import Model
from varinf.regression import Priors, Regression
from varinf_live.lab.fitting.terms import Terms

EVERY = slice(None)
_OWN = {
    "linear": {"sigma": "(noise sd)"},
    "student-t": {"sigma": "(noise scale)", "df": "(degrees of freedom)"},
    "negative-binomial": {"extra": "(extra variation)"},
}
BASE = {"student-t": "linear", "ordinal": "logistic", "negative-binomial": "poisson"}
"""The family whose priors each of the others shares."""


@dataclass(frozen=True, eq=False)
class Groups:
    """A column of groups: each row's, from 0, and the columns of x whose slopes vary with it."""

    name: str
    index: Array
    count: int
    columns: Sequence[int]


@dataclass(frozen=True, eq=False)
class Specification:
    """`base` holds x and the priors. An ordinal y counts its `categories` from 0."""

    family: str
    base: Regression
    y: Array
    terms: Terms
    groups: Sequence[Groups]
    categories: Sequence[str]
    priors: Priors
    centre: bool

    @property
    def is_plain(self) -> bool:
        """Whether `base` is the whole model, whose gradient is written by hand."""
        has_product = any(len(term) > 1 for term in self.terms.products)
        return self.family not in BASE and not (self.groups or has_product)

    @cached_property
    def names(self) -> list[str]:
        """A different label for each reported number."""
        first = ["(intercept)"]
        if self.categories:
            first = [f"(cut above {label})" for label in self.categories[:-1]]
        labels = [*first, *self.terms.labels, *_OWN.get(self.family, {}).values()]
        for groups in self.groups:
            parts = ["intercept", *(self.terms.labels[j] for j in groups.columns)]
            labels += [f"(sd of {part} by {groups.name})" for part in parts]
            pairs = zip(*np.tril_indices(len(parts), -1), strict=True)
            labels += [
                f"(correlation of {parts[j]} and {parts[i]} by {groups.name})" for i, j in pairs
            ]
        names: list[str] = []
        for name in labels:
            while name in names:
                name += "′"
            names.append(name)
        return names

    @property
    def coefficients(self) -> slice:
        """Where the slopes are among the names."""
        first = max(len(self.categories) - 1, 1)
        return slice(first, first + len(self.terms.products))

    def sd_means(self, groups: Groups) -> Array:
        """The prior means of the sds among these groups."""
        unit = self.base.noise_mean / self.priors.noise
        return self.priors.group * unit / np.array([1, *self.base.x_step[list(groups.columns)]])

    def inputs(self, rows: Any = EVERY, x: Array | None = None) -> dict[str, Any]:
        """The model function's arguments for these rows, or for a typical group at a new x."""
        from varinf.regression.functions import Grouping, Scales

        base, cutpoints = self.base, max(len(self.categories) - 1, 0)
        slope_sd = base.prior_sd[1:] / base.x_step
        scales = Scales(base.prior_mean[0], base.prior_sd[0], slope_sd, base.noise_mean, cutpoints)
        if x is not None:
            return {"x": x - base.x_mean, "scales": scales, "y": np.zeros(len(x))}
        groupings = [
            Grouping(f"group{k}", each.index[rows], each.count, each.columns, self.sd_means(each))
            for k, each in enumerate(self.groups, 1)
        ]
        centred = base.standard[rows, 1:] * base.x_step
        return {"x": centred, "scales": scales, "groupings": groupings, "y": self.y[rows]}

    def function_model(self, rows: Any = EVERY, x: Array | None = None) -> Model:
        from varinf.regression.functions import OUTCOMES, regression

        return Model.from_function(regression, OUTCOMES[self.family], **self.inputs(rows, x))

    def showing(self, model: Model) -> Model:
        """A `function_model`, with the reported numbers in place of its own."""
        return model.showing(lambda z: self.reported(model.by_name(z)), self.names)

    def reported(self, values: Mapping[str, Array]) -> Array:
        """`(n, len(names))`, from the model function's unknowns."""
        count = len(next(iter(values.values())))
        line = np.column_stack(
            [values.get("level", np.zeros(count)), values.get("slopes", np.zeros((count, 0)))]
        )
        if not self.centre:
            line[:, 0] -= line[:, 1:] @ self.base.x_mean
            line = line @ self.terms.to_plain_products().T
        parts = [values["cutpoints"] - line[:, :1] if self.categories else line[:, :1], line[:, 1:]]
        parts += [values[name] for name in _OWN.get(self.family, {})]
        for k in range(1, len(self.groups) + 1):
            parts.append(values[f"group{k}_sds"])
            if (root := values.get(f"group{k}_root")) is not None:
                parts.append((root @ root.mT)[:, *np.tril_indices(root.shape[1], -1)])
        return np.column_stack(parts)

    def unknowns(self, model: Model, u: Array) -> dict[str, Array]:
        """The model function's unknowns at free numbers of a model that `Design` gave."""
        values = model.layout.split(model.source.constrain(u))
        if self.is_plain:
            beta = values.pop("beta")
            level = beta[:, 0] + (not self.centre) * beta[:, 1:] @ self.base.x_mean
            values |= {"level": level, "slopes": beta[:, 1:]}
        return values
