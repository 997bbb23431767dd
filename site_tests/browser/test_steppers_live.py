"""The stepper's view: stepping, controls, dragging and drawing."""

import pytest
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def counter(stepper):
    return expect(stepper.root.locator(".vi-counter"))


def test_steps_by_touch_and_keyboard_before_python_has_loaded(visit, host):
    tab = visit(save_data=True, **PHONE).open("lessons/kl/")
    stepper = tab.block("kl")
    stepper.action("next").tap()
    expect(stepper.output).to_contain_text("0.5657")
    stepper.action("next").press("ArrowRight")
    expect(stepper.output).to_contain_text("0.0555")
    stepper.action("back").press("Enter")
    counter(stepper).to_have_text("Step 2 of 9")
    expect(tab.page.locator("#vi-announcer")).to_contain_text("Step 2 of 9")
    counter(stepper.press("reset")).to_have_text("Step 1 of 9")
    tab.wait_for_python("off")
    assert not [sent for sent in host.log if sent.path.endswith(".zst")]


def test_play_runs_to_the_end_and_stops(visit):
    stepper = visit(save_data=True).open("lessons/kl/").block("kl-fit")
    expect(stepper.press("play").action("play")).to_have_text("Pause")
    counter(stepper).to_have_text("Step 25 of 25")
    expect(stepper.action("play")).to_have_text("Play")


def test_an_impossible_input_is_refused_at_its_control_and_the_frame_stays(visitor):
    stepper = visitor.open("lessons/kl/").block("kl")
    boxes = stepper.root.locator("[data-control=q] input")
    boxes.nth(0).fill("-1")
    assert stepper.wait() == "error"
    expect(stepper.root.locator("[data-control=q] [role=alert]")).to_contain_text("negative")
    expect(stepper.output).to_contain_text("0.5576")
    for index, chance in enumerate(["0.96", "0.04", "0"]):
        boxes.nth(index).fill(chance)
    assert stepper.wait() == "done"
    expect(stepper.output).to_contain_text("0.6654")
    expect(stepper.output).to_contain_text("∞")
    expect(stepper.root.locator("[data-control=q] [role=alert]")).to_be_empty()


def test_the_newest_value_wins_and_dragging_moves_a_slider(visitor):
    stepper = visitor.open("lessons/black-box/").block("reparameterisation")
    mean = stepper.root.locator("[data-control=m] [type=number]")
    for value in "1", "1.5", "-0.5":
        mean.fill(value)
    assert stepper.wait() == "done"
    expect(stepper.output).to_contain_text("-0.50")

    grip = stepper.root.locator(".vi-grip").first
    grip.hover()
    box = grip.bounding_box()
    stepper.page.mouse.down()
    stepper.page.mouse.move(box["x"] + 100, box["y"] + 22, steps=5)
    stepper.page.mouse.up()
    assert stepper.wait() == "done"
    assert float(mean.input_value()) > 0.5
    expect(stepper.output).to_contain_text(f"{float(mean.input_value()):.2f}")


def test_a_stepper_says_when_a_slow_cell_holds_it_up(visitor):
    tab = visitor.open("lessons/kl/")
    cell, stepper = tab.block("kl-three-states"), tab.block("kl")
    cell.write("print('looping')\nwhile True: pass").press("run")
    expect(cell.output).to_contain_text("looping")
    expect(stepper.press("preset-1").root.locator("[data-status]")).to_contain_text("Waiting")
    cell.press("stop")
    assert stepper.wait() == "done"
    expect(stepper.output).to_contain_text("0.6390")


def test_a_chart_downloads_as_svg_with_its_colours(visit):
    stepper = visit(save_data=True).open("lessons/kl/").block("kl")
    with stepper.page.expect_download() as download:
        stepper.figures.first.get_by_role("button").click()
    text = download.value.path().read_text(encoding="utf-8")
    assert text.startswith("<svg") and "#1f63b8" in text and "var(" not in text


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["desktop", "phone"])
def test_a_circle_is_drawn_round(visit, screen):
    stepper = visit(save_data=True, **screen).open("lessons/mean-field/").block("correlation")
    circle = stepper.figures.first.locator(".vi-picture path[stroke='var(--vi-q)']")
    width, height = circle.evaluate("path => [path.getBBox().width, path.getBBox().height]")
    assert width > 30
    assert width == pytest.approx(height, abs=0.5)


@pytest.mark.parametrize("action", ["next", "play"])
def test_a_step_says_when_its_formulas_cannot_be_downloaded(visit, host, action):
    visitor = visit(save_data=True)
    visitor.expects_failed_downloads = True
    tab = visitor.open("lessons/kl/").wait_for_blocks()
    stepper = tab.block("kl")
    host.fault = lambda path: "404" if "words-" in path else None
    expect(stepper.press(action).notice("failure")).to_contain_text("could not be downloaded")
    expect(stepper.action("play")).to_have_text("Play")

    host.fault = lambda path: None
    with tab.page.expect_event("load"):
        stepper.press("retry")
    counter(stepper.press("next")).to_have_text("Step 2 of 9")
