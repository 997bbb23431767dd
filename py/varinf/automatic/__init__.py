"""`advi`: a Gaussian fit with nothing to tune."""

from varinf.automatic.fitting import advi

__all__ = ["advi"]
