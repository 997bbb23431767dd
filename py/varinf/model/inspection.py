"""A first run of a model function, to learn its sites and to refuse what can never work."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from autograd.core import VJPNode
from autograd.tracer import getval, isbox, new_box, trace_stack

from varinf.arrays import Array
from varinf.distributions.base import Distribution, numbers
from varinf.distributions.constraints import Support, simplex
from varinf.errors import DensityError, ModelError, ShapeError
from varinf.message import Message
from varinf.model.mistakes import UNTRACEABLE, not_differentiable
from varinf.model.sites import Site, run


def inspected(function: Callable[[], object]) -> dict[str, Site]:
    """The sites near u = 0. Whatever depends on a parameter is in one of autograd's boxes."""

    def chooser(wrap: Callable[[Array], Any]) -> Callable[[str, Distribution, Any], Any]:
        def choose(name: str, distribution: Distribution, obs: Any) -> Any:
            if obs is not None:
                return _observation(name, distribution, obs)
            support, shape = distribution.support, distribution.shape()
            if support.discrete:
                raise ModelError(
                    f'"{name}" is an unknown with a {distribution} distribution, but unknowns '
                    "must be continuous. Give it obs=, or sum it out, as a Mixture does."
                )
            return support.constrain(wrap(rng.normal(0, 0.1, support.free_size(shape))), shape)[0]

        return choose

    rng = np.random.default_rng(0)
    with np.errstate(all="ignore"), trace_stack.new_trace() as level:
        try:
            sites = run(function, chooser(lambda u: new_box(u, level, VJPNode.new_root())))
        except (ModelError, np.linalg.LinAlgError):
            raise
        except UNTRACEABLE as error:
            run(function, chooser(np.asarray))  # A fault that is not autograd's is raised here.
            raise not_differentiable(error) from error
        for name, site in sites.items():
            for fault in faults(name, site, lambda value: not isbox(value)):
                raise DensityError(fault)
    if not any(site.kind == "unknown" and site.value.size for site in sites.values()):
        raise ModelError("The model has no unknowns. Give it a `sample` without obs=.")
    return sites


def _observation(name: str, distribution: Distribution, obs: Any) -> Any:
    try:
        value = numbers(obs)
    except (TypeError, ValueError) as error:
        raise ModelError(f'The observations of "{name}" must be numbers: {error}.') from None
    shape = distribution.shape()
    shape = shape[next((i for i, size in enumerate(shape) if size > 1), len(shape)) :]
    ends = zip(shape[::-1], value.shape[::-1], strict=False)
    if len(shape) > value.ndim or any(size not in (1, given) for size, given in ends):
        raise ShapeError(
            f'"{name}" is observed with shape {value.shape}, but its {distribution} distribution '
            f"has shape {distribution.shape()}. Each observation needs one distribution."
        )
    return returned(distribution, obs)


def returned(distribution: Distribution, obs: Any) -> Any:
    """An observation as `sample` gives it back. Whole numbers can still serve as an index."""
    is_whole = not isbox(obs) and getattr(getattr(obs, "dtype", None), "kind", "") in ("i", "u")
    return np.asarray(obs) if is_whole and distribution.support.discrete else numbers(obs)


def faults(name: str, site: Site, is_judged: Callable[[Any], bool]) -> Iterator[Message]:
    """Each observation or argument of a site that is not allowed, among those that are judged."""
    if site.kind == "observed" and is_judged(site.value):
        support = site.distribution.support
        is_firm = all(is_judged(getattr(support, end, None)) for end in ("low", "high"))
        if (found := _outside(site.value, support if is_firm else None)) is not None:
            yield Message(
                "The observation {entry} is {value:g}, but under {distribution} it must be "
                "{allowed}.",
                entry=name + found[0],
                value=found[1],
                distribution=repr(site.distribution),
                allowed=support.description if np.isfinite(found[1]) else "a finite number",
            )
    parts = getattr(site.distribution, "parts", [site.distribution]) if site.distribution else []
    for part in parts:
        for argument, value in part.given.items():
            support = part.arguments[argument]
            # Weights must sum to 1 at every point, but a scale may be wrong at only some.
            found = _outside(value, support) if is_judged(value) or support is simplex else None
            if found and (np.isfinite(found[1]) or is_judged(value)):
                yield Message(
                    'In "{name}", {argument} of {distribution} is {value:g}, but must be '
                    "{allowed}.",
                    name=name,
                    argument=argument + found[0],
                    distribution=repr(part),
                    value=found[1],
                    allowed=support.description,
                )


def _outside(value: Any, support: Support | None) -> tuple[str, float] | None:
    """The index, in brackets, and the number of the first entry that is not allowed."""
    value = np.asarray(getval(value))
    wrong = np.isnan(value) if support and support.event_dim else ~np.isfinite(value)
    if support and not wrong.any():
        outside = np.logical_not(support.contains(value))
        wrong = wrong | outside.reshape(outside.shape + (1,) * (value.ndim - outside.ndim))
    if not wrong.any():
        return None
    at = np.unravel_index(np.argmax(wrong), wrong.shape)
    return f"[{','.join(map(str, at))}]" * bool(at), float(np.broadcast_to(value, wrong.shape)[at])
