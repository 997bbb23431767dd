"""Every stepper, at its defaults, its presets and the ends of its controls' ranges."""

import itertools
import json
import re
import warnings

import pytest

from site_tests.support.course import PROJECT
from varinf_live import frames
from varinf_live.service import plain
from varinf_live.stepper import Choice, Slider

FILES = sorted((PROJECT.root / "py" / "varinf_live" / "steppers").glob("[!_]*.py"))
STEPPERS = [PROJECT.stepper_module(file.stem) for file in FILES]


def settings(stepper):
    ends = {c.name: [c.low, c.high] for c in stepper.controls if isinstance(c, Slider)}
    ends |= {c.name: list(c.options) for c in stepper.controls if isinstance(c, Choice)}
    singly = [{name: value} for name, values in ends.items() for value in values]
    corners = [dict(zip(ends, corner, strict=True)) for corner in itertools.product(*ends.values())]
    return singly + corners[:: 1 + len(corners) // 33]


def check(data):
    assert data["frames"]
    assert len({len(frame["charts"]) for frame in data["frames"]}) == 1
    for frame in data["frames"]:
        words = json.dumps([frame["caption"], frame["formula"], frame["table"]])
        assert not re.search(r"(?<![a-z\\])(nan|inf)(?![a-z])", words), words
        for chart in frame["charts"]:
            assert chart["description"]
            for axis in chart["x"], chart["y"]:
                assert axis["low"] < axis["high"]
    assert len(json.dumps(data, separators=(",", ":"))) < 400_000


@pytest.mark.parametrize("name", STEPPERS)
def test_defaults_and_presets_give_frames(name):
    check(plain(frames.describe(name), {}))
    for preset in frames.load(name).presets:
        check(plain(frames.compute(name, preset.values), {}))


@pytest.mark.parametrize("name", STEPPERS)
def test_ends_of_ranges_give_frames_or_a_message(name):
    stepper = frames.load(name)
    for values in settings(stepper):
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            data = plain(frames.compute(name, values), {})
        if "impossible" in data:
            assert data["impossible"]["control"] in {control.name for control in stepper.controls}
            assert data["impossible"]["message"]
        else:
            check(data)


@pytest.mark.parametrize("name", STEPPERS)
@pytest.mark.parametrize("typed", ["", "abc", "nan", "1e999", None, ["x"]])
def test_nonsense_is_refused_at_its_control(name, typed):
    for control in frames.load(name).controls:
        assert frames.compute(name, {control.name: typed})["impossible"]["control"] == control.name
