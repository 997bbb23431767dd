import inspect
import os
import subprocess
import sys
from importlib.resources import files

import pytest

from varinf_live.lab.design import Choices
from varinf_site.commands.compare import compare

PENGUINS = files("varinf_live.data") / "penguins.csv"


def varinf_compare(*arguments):
    command = [sys.executable, "-m", "varinf_site", "compare", *map(str, arguments)]
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)


def test_the_report_is_the_same_for_a_table_saved_another_way(tmp_path):
    other, results = tmp_path / "pingüinos.csv", tmp_path / "results.csv"
    text = PENGUINS.read_text().replace(",", ";").replace(".", ",")
    other.write_text(f"Palmer penguins\n\n{text}", encoding="utf-16")
    model = ["--outcome", "body_mass_g", "--predictors", "bill_length_mm", "species"]
    clean, saved = varinf_compare(PENGUINS, *model), varinf_compare(other, *model, "--csv", results)
    assert (clean.returncode, saved.returncode) == (0, 0)
    assert clean.stdout == saved.stdout
    for part in (
        "Rows used: 342 of 344",
        "species: Gentoo",
        "Trust full-rank VI here",
        "Recommended",
    ):
        assert part in clean.stdout
    assert "NUTS" in clean.stderr
    assert len(results.read_text(encoding="utf-8").splitlines()) == 1 + 3 * 5


@pytest.mark.parametrize(
    ("file", "more", "cause"),
    [
        ("absent.csv", [], "No such file"),
        ("table.csv", ["wingspan"], "no column “wingspan”"),
        ("table.csv", ["--csv", "table.csv"], "would overwrite"),
        ("table.csv", ["--formula", "sex ~ year"], "either --outcome"),
        ("table.csv", ["--separator", "tab"], "Choose another separator (--separator)"),
        ("huge.csv", [], "limit of 100 MB"),
    ],
)
def test_an_error_is_one_line_and_a_failing_exit(tmp_path, monkeypatch, file, more, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_bytes(PENGUINS.read_bytes())
    with open("huge.csv", "wb") as huge:
        huge.truncate(10**8 + 1)
    done = varinf_compare(file, "--outcome", "sex", "--predictors", "year", *more)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.count("\n") == 1
    assert cause in done.stderr


def test_the_default_priors_are_the_library_s():
    options = inspect.signature(compare).parameters
    for name in ("intercept_prior", "slope_prior", "noise_prior", "group_prior"):
        assert options[name].default == getattr(Choices, name)


@pytest.mark.slow
def test_a_formula_and_the_options_for_reading():
    formula = "body_mass_g ~ flipper_length_mm * sex + (1 | species)"
    done = varinf_compare(PENGUINS, "--formula", formula, "--leave-out", 2, "--missing", 181)
    for part in "flipper_length_mm × sex: male", "(sd of intercept by species)", "you left out: 2":
        assert part in done.stdout, done.stderr
