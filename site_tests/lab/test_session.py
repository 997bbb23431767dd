"""The lab from end to end, through the door that the page uses."""

import re
import subprocess
import sys

import numpy as np
import pytest

from site_tests.support.lab_session import as_table, ask, column, saved
from varinf_live.lab.session import EXAMPLES


def test_wells_match_maximum_likelihood_and_each_fit_is_shown_as_it_ends():
    result, events = ask("run", "wells.csv", **EXAMPLES["wells.csv"])
    for method in ("mean-field", "full-rank", "nuts"):
        means = column(result, method, "mean") * [1, 100, 1]
        assert means == pytest.approx([0.003, -0.897, 0.461], abs=0.008)
    shown = [e["estimates"][0]["groups"][0]["rows"] for e in events if e["kind"] == "results"]
    assert [rows[-1]["method"] for rows in shown] == ["mean-field", "full-rank", "nuts"]
    mean_field, full_rank = result["verdict"]["fits"]
    assert (mean_field["trusted"], full_rank["trusted"]) == (False, True)
    assert mean_field["findings"][0]["lesson"] == "mean-field"


def test_penguins_match_least_squares():
    plan, _ = ask("plan", "penguins.csv", **EXAMPLES["penguins.csv"])
    assert plan["notes"][0] == "Rows used: 342 of 344. Rows dropped: 2."
    result, _ = ask("run", "penguins.csv", **EXAMPLES["penguins.csv"])
    for method in ("full-rank", "nuts"):
        assert column(result, method, "mean")[:2] == pytest.approx([-5780.8, 49.69], rel=0.004)
        assert column(result, method, "sd")[:2] == pytest.approx([305.8, 1.52], rel=0.05)
        assert column(result, method, "lower_95")[1] == pytest.approx(49.69 - 2.98, abs=0.2)
    assert (result["chart"]["x"]["label"], result["chart"]["y"]["label"]) == (
        "(intercept)",
        "flipper_length_mm",
    )


def test_centring_mends_mean_field_for_the_penguins():
    result, _ = ask("run", "penguins.csv", **EXAMPLES["penguins.csv"], centre=True)
    assert result["verdict"]["answer"].startswith("You can trust VI")
    assert column(result, "mean-field", "sd")[1] == pytest.approx(1.52, rel=0.05)


def test_a_narrow_prior_shrinks_the_slope_and_an_impossible_one_is_refused():
    result, _ = ask("run", "penguins.csv", **EXAMPLES["penguins.csv"], slope_prior=0.01)
    assert column(result, "nuts", "mean")[1] < 5
    for width in (0, None):
        answer, _ = ask("plan", "penguins.csv", **EXAMPLES["penguins.csv"], slope_prior=width)
        assert "the slopes must be a number from 0.01 to 100" in answer["problem"]
        assert answer["field"] == "slope_prior"


def test_a_large_table_is_compared_on_a_subsample_and_says_so():
    rng = np.random.default_rng(0)
    x = rng.normal(size=20_000).round(4)
    table = as_table({"x": x, "y": rng.poisson(np.exp(0.5 + 0.3 * x))})
    result, _ = ask("run", "large.csv", table, outcome="y", predictors=["x"])
    assert "subsample of 5,000 rows" in result["estimates"][1]["title"]
    slopes = {(r["method"], r["rows"]): r for r in saved(result) if r["parameter"] == "x"}
    assert [rows for _, rows in slopes] == ["20000"] * 2 + ["5000"] * 3
    whole, part = slopes["full-rank", "20000"], slopes["full-rank", "5000"]
    assert float(whole["mean"]) == pytest.approx(0.3, abs=0.02)
    assert float(part["sd"]) / float(whole["sd"]) == pytest.approx(2, rel=0.1)
    assert (whole["trusted"], part["trusted"], whole["recommended"]) == ("unchecked", "yes", "yes")


def test_separation_and_overdispersion_are_reported():
    x = np.arange(30)
    table = as_table({"dose": x, "y": 1 * (x > 12), "count": x % 3 * 40})
    result, _ = ask("run", "t.csv", table, outcome="y", predictors=["dose"])
    assert result["headline"].startswith("Do not rely on these estimates. Perfect separation")
    assert "from dose," in result["model"]["findings"][0]
    result, _ = ask("run", "t.csv", table, outcome="count", predictors=["dose"], family="poisson")
    assert "times as much as the model allows" in result["headline"]
    assert not re.search(r"(?<!not )trust", result["headline"] + result["verdict"]["answer"], re.I)


def test_names_stay_text_in_the_csv_and_in_a_script_that_repeats_the_result(tmp_path):
    names = ["=1+1", "@SUM(A1)", "'''\"\"\"); print('ran'); {x} \\", "(intercept)"]
    rng = np.random.default_rng(0)
    table = as_table({name: rng.normal(size=40).round(4) for name in [*names, "-y"]})
    file = "it's {a} table.csv"
    result, _ = ask("run", file, table, outcome="-y", predictors=names)
    labels = [row["parameter"] for row in saved(result)][1:5]
    assert labels == ["'=1+1", "'@SUM(A1)", names[2], "(intercept)′"]

    (tmp_path / file).write_text(table, newline="")
    (tmp_path / "varinf_lab.py").write_text(result["script"], encoding="utf-8")
    command = [sys.executable, "-X", "utf8", tmp_path / "varinf_lab.py"]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert "ran" not in printed.splitlines()
    [shown] = result["recommended"]["groups"][1]["rows"]
    lines = printed.partition("Recommended")[2].splitlines()
    row = next(line for line in lines if line.startswith("=1+1  ")).split()
    assert row[2:] == [shown["mean"], shown["sd"], *shown["interval"].split()]
    own = next(line for line in lines if line.startswith("slopes[0]")).split()
    assert float(own[1]) == pytest.approx(float(shown["mean"]), abs=0.2 * float(shown["sd"]))
    assert "def regression(" in result["script"] and "Trusted: draws" in printed


def test_a_file_that_cannot_be_read_still_gets_the_encodings_to_pick_from():
    answer, _ = ask("read", "notes.txt", "just words")
    assert "Only one column" in answer["problem"]
    assert ["cp1252", "Windows-1252"] in answer["encodings"]


def test_the_page_is_never_told_of_a_command_line_option():
    table = as_table({"x": ["1,234", "2,500", "17", "3"], "y": [1, 5, 2, 7]})
    answer, _ = ask("plan", "t.csv", table, outcome="y", predictors=["x"])
    assert answer["problem"].endswith("Choose the decimal mark.")
