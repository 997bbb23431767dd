"""Handing draws to ArviZ and reading them back. Only this file imports it."""

from typing import Any


def to_arviz(**groups: Any) -> Any:
    """Dicts of arrays `(chain, draw, ...)` as an `InferenceData`, or ArviZ 1's `DataTree`."""
    try:
        import arviz
    except ImportError as error:
        raise ImportError(f"This needs varinf's `arviz` extra: {error}.") from error
    groups = {name: group for name, group in groups.items() if group}

    # Python 3.11 can install only ArviZ 0, and later ones get ArviZ 1.
    if arviz.__version__.startswith("0."):
        return arviz.from_dict(**groups)
    return arviz.from_dict(groups)


def from_netcdf(path: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """A file's posterior arrays, and that group's attributes. The file is not held open."""
    import xarray

    with xarray.open_dataset(path, group="posterior") as saved:
        return {str(name): each.values for name, each in saved.data_vars.items()}, saved.attrs
