"""Variational inference in NumPy and SciPy, one idea a file.

Each public name is imported when it is first used, so `import varinf` costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from varinf.automatic import advi
    from varinf.chains import Chains
    from varinf.comparison import Comparison, compare
    from varinf.constraints import Interval, Ordered, Positive, Real, Simplex
    from varinf.errors import DensityError, GradientError, ModelError, ShapeError
    from varinf.fit import Fit
    from varinf.importance import pareto_k
    from varinf.inference import Posterior, infer
    from varinf.mode import laplace
    from varinf.model import Model
    from varinf.model.sites import deterministic, factor, sample
    from varinf.sampler import nuts

__all__ = [
    "Chains",
    "Comparison",
    "DensityError",
    "Fit",
    "GradientError",
    "Interval",
    "Model",
    "ModelError",
    "Ordered",
    "Positive",
    "Posterior",
    "Real",
    "ShapeError",
    "Simplex",
    "advi",
    "compare",
    "deterministic",
    "factor",
    "infer",
    "laplace",
    "nuts",
    "pareto_k",
    "sample",
]

_HOMES = {
    "automatic": ["advi"],
    "chains": ["Chains"],
    "comparison": ["Comparison", "compare"],
    "constraints": ["Interval", "Ordered", "Positive", "Real", "Simplex"],
    "errors": ["DensityError", "GradientError", "ModelError", "ShapeError"],
    "fit": ["Fit"],
    "importance": ["pareto_k"],
    "inference": ["Posterior", "infer"],
    "mode": ["laplace"],
    "model": ["Model"],
    "model.sites": ["deterministic", "factor", "sample"],
    "sampler": ["nuts"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"varinf.{module}"), name)
    raise AttributeError(f"module 'varinf' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
