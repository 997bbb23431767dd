"""From `y ~ x*z + (1 + x | g)` to the lab's choices. The formulae package parses it."""

import re
from typing import Any

from varinf_site.problems import Problem


def choices_of(formula: str) -> dict[str, Any]:
    """The outcome, predictors, interactions, groups and categorical columns."""
    from formulae import model_description
    from formulae.terms import Call, Intercept

    try:
        model = model_description(formula)
    except Exception as error:  # Its scanner, parser and resolver each have their own kinds.
        raise Problem(
            f"--formula cannot be read: {error} Put `backticks` round odd names."
        ) from None
    categorical: list[str] = []

    def names(term: Any) -> list[str]:
        found = []
        for part in term.components:
            if getattr(part, "reference", None) is not None:
                raise Problem(f"--formula cannot choose a category of {part.name}. Recode it.")
            if not isinstance(part, Call):
                found.append(str(part.name))
            elif part.call.callee == "C" and len(part.var_names) == len(part.call.args) == 1:
                found += part.var_names
                categorical.extend(part.var_names)
            else:
                raise Problem(
                    f"--formula can use C(name), but not {part.name}. Add it as a column."
                )
        return found

    if model.response is None:
        raise Problem("--formula needs an outcome, as in `y ~ x`.")
    terms = [names(term) for term in model.common_terms if hasattr(term, "components")]
    groups: dict[str, list[str]] = {}
    with_intercept: set[str] = set()
    for term in model.group_terms:
        is_intercept = isinstance(term.expr, Intercept)
        group, slopes = names(term.factor), [] if is_intercept else names(term.expr)
        if len(group) > 1 or len(slopes) > 1:
            raise Problem("--formula takes no interaction inside ( | ). Add it as a column.")
        groups.setdefault(group[0], []).extend(slopes)
        with_intercept.update(group if is_intercept else ())
    if groups.keys() - with_intercept or not any(
        isinstance(t, Intercept) for t in model.common_terms
    ):
        raise Problem("--formula cannot leave out an intercept.")
    if re.sub("`.*?`", "", formula).count("|") > len(groups):
        raise Problem(
            "--formula takes one ( | ) for each column of groups. Its terms are correlated."
        )
    return {
        "outcome": names(model.response.term)[0],
        "predictors": [term[0] for term in terms if len(term) == 1],
        "interactions": [term for term in terms if len(term) > 1],
        "groups": groups,
        "categorical": categorical,
    }
