import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from varinf.output.table import Table, number


@pytest.mark.parametrize(
    ("value", "sd", "text"),
    [
        (0.0012345, None, "0.00123"),
        (12345.6, None, "12346"),
        (0.9999, None, "1.00"),
        (1.2345e-9, None, "1.23e-09"),
        (-1.2345e12, None, "-1.23e+12"),
        (10000.25, 0.01, "10000.2500"),
        (-0.00002, 5.0, "0.00"),
        (0.0, None, "0"),
        (1.5, np.nan, "1.50"),
        (np.inf, 1.0, "inf"),
    ],
)
def test_number(value, sd, text):
    assert number(value, sd) == text


@given(st.floats(-1e100, 1e100))
def test_a_number_reads_back_to_three_digits(value):
    assert float(number(value)) == pytest.approx(value, rel=0.0051, abs=1e-320)


def test_text_is_aligned():
    table = Table({"": ["a", "slope"], "mean": np.array([1.0, -25.04]), "n": np.array([7, 1200])})
    assert repr(table).splitlines() == [
        "        mean     n",
        "a       1.00     7",
        "slope  -25.0  1200",
    ]


def test_html_escapes_everything():
    html = Table({"<h>": ["<r>"], "x": ["<c>"]}, "<t>", ["<n>"])._repr_html_()
    for letter in "hrctn":
        assert f"&lt;{letter}&gt;" in html
        assert f"<{letter}>" not in html
