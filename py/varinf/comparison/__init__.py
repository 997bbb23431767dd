"""`compare`: a fit beside a sampler, with a verdict in plain words."""

from varinf.comparison.comparing import Comparison, compare

__all__ = ["Comparison", "compare"]
