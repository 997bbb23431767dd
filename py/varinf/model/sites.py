"""`sample`, `deterministic` and `factor`: the statements of a model function.

Each call is a site. What `sample` returns is chosen by whoever is running the function, so one
function serves for its density, for predictions and for derived quantities.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Literal, NamedTuple

from varinf.distributions.base import Distribution, numbers
from varinf.errors import ModelError
from varinf.model.mistakes import counts_from_one


class Site(NamedTuple):
    kind: Literal["unknown", "observed", "deterministic", "factor"]
    value: Any
    distribution: Any = None


Choose = Callable[[str, Distribution, Any], Any]
"""From a site's name, its distribution and its observation or `None`, to its value."""


class _Run(NamedTuple):
    choose: Choose
    sites: dict[str, Site]
    last: str | None


class _Enough(BaseException):
    """Leaves the function early, even through its own `except Exception`."""


_RUN: ContextVar[_Run] = ContextVar("run")


def run(function: Callable[[], object], choose: Choose, last: str | None = None) -> dict[str, Site]:
    """The sites of one call of `function`, up to the one called `last`."""
    token = _RUN.set(current := _Run(choose, {}, last))
    try:
        function()
    except _Enough:
        pass
    except IndexError as error:
        if advice := counts_from_one(error):
            raise ModelError(f"The model failed with IndexError: {error}. {advice}") from error
        raise
    finally:
        _RUN.reset(token)
    return current.sites


def _current(name: str) -> _Run:
    if (current := _RUN.get(None)) is None:
        raise ModelError(
            "A model function is not called directly. Pass it, with its arguments, to "
            "Model.from_function."
        )
    if not isinstance(name, str):
        raise ModelError(f"A site's first argument is its name, as a string, but is {name!r}.")
    if name in current.sites:
        raise ModelError(
            f'Two sites are called "{name}". In a loop, number them, as in f"{name}_{{i}}".'
        )
    return current


def sample(name: str, fn: Distribution, obs: Any = None) -> Any:
    """Say that `name` has this distribution. It is an unknown, unless `obs` gives its value.

    Returns:
        Its value, of the distribution's shape. An observation may have more leading axes.
    """
    current = _current(name)
    if not isinstance(fn, Distribution):
        raise ModelError(f'"{name}" needs one of varinf.distributions, but got {fn!r}.')
    value = current.choose(name, fn, obs)
    current.sites[name] = Site("unknown" if obs is None else "observed", value, fn)
    if name == current.last:
        raise _Enough
    return value


def deterministic(name: str, value: Any) -> Any:
    """Keep a quantity that follows from the parameters, so that its draws can be had by `name`."""
    _current(name).sites[name] = Site("deterministic", numbers(value))
    return value


def factor(name: str, log_factor: Any) -> None:
    """Add a term to the log density. An array is summed."""
    _current(name).sites[name] = Site("factor", numbers(log_factor))
