"""Tables in forms that people save, with the results that least squares gives."""

import numpy as np
import pytest

from site_tests.support.lab_session import ask, recommended
from varinf_live.lab.design import Choices, prepare
from varinf_live.lab.parsing import read

pytestmark = pytest.mark.shared
PLAIN = ["total-and-source", "total-mean-sd", "total-first", "padded-footnote", "comment-box"]


@pytest.fixture
def table(posteriors_folder):
    return lambda name: (posteriors_folder.parent / "tables" / f"{name}.csv").read_bytes()


def least_squares(data, outcome, predictor, **choices):
    spec = prepare(read(data), Choices(outcome, [predictor], **choices)).specification
    x = spec.base.standard[:, 1:] * spec.base.x_step + spec.base.x_mean
    return len(x), np.linalg.lstsq(np.column_stack([np.ones(len(x)), x]), spec.y)[0]


@pytest.mark.parametrize(
    ("name", "outcome", "predictor", "rows", "slope"),
    [
        *((name, "sales", "adverts", 30, 2.21) for name in [*PLAIN, "row-names"]),
        ("mostly-words", "sales, k", "adverts", 30, 2.19),
        ("dots", "sales", "adverts", 12, 2.15),
        ("years", "2020", "2000", 30, 2.21),
        ("three-headers", "Q2", "Q1", 30, 2.21),
    ],
)
def test_the_slope(table, name, outcome, predictor, rows, slope):
    count, line = least_squares(table(name), outcome, predictor)
    assert (count, line[1]) == (rows, pytest.approx(slope, abs=0.006))


def test_the_means_by_category(table):
    _, (first, *others) = least_squares(table("two-columns"), "sales", "region")
    assert sorted([first, *(first + others)]) == pytest.approx([229.7, 237.0, 255.5], abs=0.06)
    count, line = least_squares(table("genotypes"), "height", "genotype", letter_case="different")
    assert (count, len(line)) == (12, 3)


def test_na_can_be_kept_as_a_region(table):
    choices = {"outcome": "sales", "predictors": ["region"]}
    plan, _ = ask("plan", "t.csv", table("region-na"), **choices)
    assert plan["marks"] == ["NA"] and "8 of 12" in plan["notes"][0]
    plan, _ = ask("plan", "t.csv", table("region-na"), {"not_missing": ["NA"]}, **choices)
    assert plan["marks"] == [] and "12 of 12" in plan["notes"][0]


@pytest.mark.slow
def test_the_default_family_is_one_that_the_data_allow(table):
    result, _ = ask("run", "t.csv", table("ratings"), outcome="rating", predictors=["treated"])
    mean, sd = recommended(result)["treated"]
    assert mean > 3 * sd
    result, _ = ask("run", "t.csv", table("spread-counts"), outcome="visits", predictors=["x"])
    assert recommended(result)["x"] == pytest.approx((0.465, 0.050), abs=0.012)
    assert not result["model"]["fails"]
