"""A lesson and both main steppers in Firefox, driven over Marionette, its WebDriver protocol."""

import os
import shutil
import socket

import pytest
from marionette_driver import By, Keys, Wait
from marionette_driver.marionette import Marionette

from site_tests.support.course import PROJECT
from varinf_site.lessons.course import read_page


@pytest.fixture
def firefox(tmp_path):
    path = (
        os.environ.get("VARINF_FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    )
    if not path:
        pytest.fail(
            "This test needs Firefox: `sudo apt-get install firefox-esr`, or set VARINF_FIREFOX."
        )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = str(tmp_path / "firefox.log")
    driver = Marionette(bin=path, port=port, headless=True, gecko_log=log, workspace=str(tmp_path))
    driver.start_session()
    driver.timeout.implicit = 120
    yield driver
    driver.cleanup()


def find(driver, selector):
    return driver.find_element(By.CSS_SELECTOR, selector)


def press(driver, block, action):
    button = find(driver, f"{block} [data-action={action}]:enabled")
    driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", [button])
    button.click()


def shows(driver, block, text):
    output = find(driver, f"{block} [data-output]")
    return Wait(driver, timeout=120).until(lambda _: text in output.get_property("textContent"))


def test_a_lesson_and_both_main_steppers_run(firefox, host):
    firefox.navigate(host.url + "lessons/kl/")
    for cell in read_page(PROJECT, PROJECT.docs / "lessons" / "kl.md").cells:
        block = f"[data-cell={cell.id}]"
        press(firefox, block, "run")
        assert (
            find(firefox, f"{block}:not([data-state=busy])").get_attribute("data-state") == "done"
        )
        assert shows(firefox, block, cell.output)

    press(firefox, "[data-stepper=kl]", "next")
    assert shows(firefox, "[data-stepper=kl]", "0.5657")
    press(firefox, "[data-stepper=kl]", "preset-1")
    assert shows(firefox, "[data-stepper=kl]", "0.6390")

    find(firefox, "[data-python=ready]")
    firefox.navigate(host.url + "lessons/black-box/")
    stepper = "[data-stepper=reparameterisation]"
    find(firefox, f"{stepper} [data-control=m] [type=number]:enabled").send_keys(Keys.END, ".7")
    assert shows(firefox, stepper, "0.70")
    assert find(firefox, f"{stepper} .vi-picture > svg").rect["height"] > 100


def test_a_later_page_starts_from_a_snapshot(firefox, host):
    def hash_of_a_string():
        firefox.navigate(host.url + "playground/")
        find(firefox, "[data-python=ready]")
        editor = find(firefox, "[role=textbox]")
        editor.send_keys(Keys.CONTROL, "a")
        editor.send_keys("'hash', hash('a')")
        press(firefox, "[data-cell]", "run")
        shows(firefox, "[data-cell]", "hash")
        return find(firefox, "[data-output]").text

    assert hash_of_a_string() == hash_of_a_string()
