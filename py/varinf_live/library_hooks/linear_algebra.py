"""Makes `np.linalg` raise `LinAlgError` in the browser, as it does everywhere else.

When LAPACK fails, NumPy's C code fills that matrix's result with NaN and sets the processor's flag
for an invalid operation, which becomes the error. WebAssembly has no such flag, so we seek the NaN.
"""

from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

# LAPACK refuses a NaN in these. The others pass it on to their result, and that is no failure.
_REFUSE_NAN = ("svd", "lstsq")
_CAN_FAIL = ("solve", "inv", "cholesky", "eig", *_REFUSE_NAN)


def _checked(name: str, routine: Any) -> Callable[..., Any]:
    def checked(matrices: Any, *others: Any, **options: Any) -> Any:
        result = routine(matrices, *others, **options)
        first = result[0] if isinstance(result, tuple) else result
        if np.isnan(first).any() and np.geterr()["invalid"] == "call":
            core = routine.signature.partition("->")[2].partition(")")[0].count(",") + 1
            failed = np.isnan(first).all(axis=tuple(range(-core, 0)))
            if name.startswith("solve"):  # The NaN may have come from the right-hand side.
                failed = failed & (np.linalg.slogdet(matrices).sign == 0)
            elif not name.startswith(_REFUSE_NAN):
                failed = failed & np.isfinite(matrices).all(axis=(-2, -1))
            if failed.any():
                np.geterrcall()("invalid value", 8)  # type: ignore[misc,operator]
        return result

    return checked


def raising(routines: ModuleType) -> SimpleNamespace:
    """A stand-in for `numpy.linalg._umath_linalg`."""
    return SimpleNamespace(
        **{
            name: _checked(name, routine) if name.startswith(_CAN_FAIL) else routine
            for name, routine in vars(routines).items()
        }
    )
