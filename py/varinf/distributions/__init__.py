"""Normalised distributions for model functions, with NumPyro's names and arguments.

Each has `log_prob(value)`, `sample(seed, shape)`, `expand(shape)`, `to_event(n)` and a `support`.
Arguments broadcast together, and may depend on parameters.
"""

from varinf.distributions import constraints
from varinf.distributions.base import Distribution, ImproperUniform
from varinf.distributions.bounded import (
    Beta,
    Exponential,
    Gamma,
    HalfCauchy,
    HalfNormal,
    InverseGamma,
    LogNormal,
    TruncatedNormal,
    Uniform,
)
from varinf.distributions.discrete import (
    Bernoulli,
    Binomial,
    Categorical,
    NegativeBinomial2,
    OrderedLogistic,
    Poisson,
)
from varinf.distributions.location_scale import Cauchy, Laplace, Normal, StudentT
from varinf.distributions.mixtures import Mixture, MixtureGeneral, MixtureSameFamily
from varinf.distributions.multivariate import Dirichlet, LKJCholesky, MultivariateNormal

__all__ = [
    "Bernoulli",
    "Beta",
    "Binomial",
    "Categorical",
    "Cauchy",
    "Dirichlet",
    "Distribution",
    "Exponential",
    "Gamma",
    "HalfCauchy",
    "HalfNormal",
    "ImproperUniform",
    "InverseGamma",
    "LKJCholesky",
    "Laplace",
    "LogNormal",
    "Mixture",
    "MixtureGeneral",
    "MixtureSameFamily",
    "MultivariateNormal",
    "NegativeBinomial2",
    "Normal",
    "OrderedLogistic",
    "Poisson",
    "StudentT",
    "TruncatedNormal",
    "Uniform",
    "constraints",
]
