"""A result, a verdict or a link stands only beside the code or the settings that it belongs to."""

import pytest
from playwright.sync_api import expect

from site_tests.support.work import KL, READ, link_from, saved

RECORDED = "mean 6.03"


@pytest.fixture
def visitor(visit):
    return visit(save_data=True)


def shows_recorded(block, wanted):
    for part in RECORDED, "Recorded output", "The Gaussian matches":
        expect(block.root.get_by_text(part).filter(visible=True)).to_have_count(int(wanted))
    expect(block.figures).to_have_count(int(wanted))


def test_the_recorded_output_stands_only_under_the_lessons_code(visit, scratch):
    shows_recorded(scratch, True)
    shows_recorded(saved(scratch, "mine = 1"), False)
    link = link_from(scratch)
    scratch.page.reload()
    expect(scratch.editor).to_have_text("mine = 1")
    shows_recorded(scratch, False)
    shows_recorded(scratch.press("reset"), True)
    shows_recorded(scratch.press("undo"), False)
    scratch.page.emulate_media(media="print")
    shows_recorded(scratch, False)

    shared = visit(save_data=True).open(link).block("scratch")
    expect(shared.notice("shared")).to_be_visible()
    shows_recorded(shared, False)
    shows_recorded(shared.press("leave-shared"), True)


def test_a_live_result_is_marked_when_its_code_changes_even_during_the_run(scratch):
    scratch.write("import time\nprint('old')\ntime.sleep(1)").press("run")
    expect(scratch.output).to_contain_text("old")
    scratch.write("print('new')").wait()
    expect(scratch.root.get_by_text("Out of date")).to_be_visible()
    scratch.page.emulate_media(media="print")
    expect(scratch.output).to_be_hidden()
    scratch.page.emulate_media(media="screen")
    assert scratch.run() == "new"
    expect(scratch.root.get_by_text("Live result")).to_be_visible()


def test_correct_goes_with_the_answer_and_shared_code_counts_once_kept(visit, visitor):
    exercise = KL.exercises[0]
    block = visitor.open("lessons/kl/").block(exercise.id)
    assert block.write(exercise.solution).press("check").wait() == "done"
    link = link_from(block)
    block.write("wrong = 1")
    expect(block.root).not_to_contain_text("Correct")
    expect(block.notice("link")).to_have_count(0)

    friend = visit(save_data=True)
    for action, solved in ("leave-shared", False), ("keep-shared", True):
        shared = friend.open(link).block(exercise.id)
        expect(shared.notice("shared")).to_be_visible()
        assert shared.press("check").wait() == "done"
        shared.press(action)
        expect(shared.root.get_by_text("Correct")).to_have_count(int(solved))
        expect(shared.root.get_by_text("Solved")).to_be_visible(visible=solved)
    assert '"passed":true' in shared.page.evaluate(READ)


@pytest.mark.parametrize("action", ["reset", "preset-0"])
def test_a_steppers_link_goes_when_its_state_does(visitor, action):
    stepper = visitor.open("lessons/kl/").block("kl")
    link = link_from(stepper)
    expect(stepper.press("next").notice("link")).to_have_count(0)
    opened = visitor.open(link).block("kl")
    expect(opened.notice("shared")).to_be_visible()
    expect(opened.press(action).notice("shared")).to_have_count(0)
    assert "#" not in opened.page.url


def test_impossible_settings_fade_the_frame_and_say_why_on_a_phones_screen(visit):
    tab = visit(viewport={"width": 360, "height": 640}).open("lessons/kl/")
    stepper = tab.block("kl")
    box = stepper.root.locator("[data-control=q] input").last
    expect(box).to_be_enabled()
    box.evaluate("box => box.scrollIntoView({block: 'end'})")
    box.fill("-1")
    assert stepper.wait() == "error"
    expect(stepper.root.locator("[data-control=q] [role=alert]")).to_be_in_viewport(ratio=1)
    expect(stepper.root.locator(".vi-words")).to_have_css("opacity", "0.25")
    expect(stepper.action("next")).to_be_disabled()
    assert tab.violations() == []
    expect(stepper.press("reset").root.locator(".vi-words")).to_have_css("opacity", "1")
