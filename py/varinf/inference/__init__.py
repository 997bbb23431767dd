"""`infer`: draws that have passed their checks, by the cheapest route that passes."""

from varinf.inference.posterior import Posterior
from varinf.inference.routes import infer

__all__ = ["Posterior", "infer"]
