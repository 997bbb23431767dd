"""`nuts`: draws from the posterior itself."""

from varinf.sampler.sampling import nuts

__all__ = ["nuts"]
