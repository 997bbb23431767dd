"""Linear, logistic and Poisson regression, with priors that follow the data's scale."""

from varinf.regression.posterior import FAMILIES, Priors, Regression

__all__ = ["FAMILIES", "Priors", "Regression"]
