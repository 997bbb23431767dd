"""Handing draws to ArviZ, which is imported only here."""

from typing import Any


def to_arviz(**groups: Any) -> Any:
    """Dicts of arrays `(chain, draw, ...)` as an `InferenceData`, or ArviZ 1's `DataTree`."""
    import arviz

    # Python 3.11 can install only ArviZ 0, and later ones get ArviZ 1.
    if arviz.__version__.startswith("0."):
        return arviz.from_dict(**groups)
    return arviz.from_dict({name: group for name, group in groups.items() if group})
