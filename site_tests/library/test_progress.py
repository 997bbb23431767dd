import pytest

from varinf.output.progress import reporter


def test_silent_by_default(capsys):
    reporter(None)("fitting", 0.5)
    assert capsys.readouterr() == ("", "")


def test_each_stage_gets_one_line_and_repeats_are_dropped(capsys):
    report = reporter(True)
    for stage, fraction in [("a", 0.5), ("a", 0.501), ("b", 0), ("b", 1), ("b", 1)]:
        report(stage, fraction)
    assert capsys.readouterr() == ("", "\ra:  50%\nb:   0%\rb: 100%\n")


def test_a_function_is_used_as_it_is():
    assert reporter(print) is print


def test_anything_else_is_named():
    with pytest.raises(TypeError, match="'bar'"):
        reporter("bar")
