"""The examples in the guides to the library run, and give what they describe."""

import re

import numpy as np
import pytest

from site_tests.support.course import PROJECT
from varinf import infer


def run(page):
    names, text = {}, (PROJECT.docs / "manual" / page).read_text(encoding="utf-8")
    exec("".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), names)
    return names


@pytest.mark.slow
def test_the_guide_runs_as_one_script():
    names = run("library.md")
    assert names["posterior"]["mu"].mean() == pytest.approx(4.4, abs=0.4)
    assert names["replicas"].shape == names["precise"].shape == (4000, 8)
    assert names["fit"].converged and names["quick"].converged and names["comparison"].verdict


def test_the_batched_densities_fit_their_line():
    names = run("densities.md")
    least_squares = np.polyfit(names["x"], names["y"], 1)[::-1]
    for model in names["line"], names["model"]:
        np.testing.assert_allclose(infer(model).mean[:2], least_squares, atol=0.06)
