"""Links, Back, copying and print in real Firefox, where they take other paths than in Chromium."""

import base64
import re
import shutil
import socket
import zlib
from dataclasses import replace

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from bayesparity.report import write_reports
from bayesparity.results import Finding, RunResult

IN_VIEW = (
    "const { top } = document.querySelector(arguments[0]).getBoundingClientRect(); return top >= 0 && top < innerHeight"
)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    binary = shutil.which("firefox-esr") or shutil.which("firefox")
    assert binary, "These tests need Firefox on PATH."
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    folder = tmp_path_factory.mktemp("firefox")
    browser = Marionette(bin=binary, port=port, headless=True, workspace=str(folder), gecko_log=str(folder / "log"))
    browser.start_session()
    yield browser
    browser.quit(in_app=False)
    browser.cleanup()


@pytest.fixture
def visit(firefox, tmp_path):
    def visit(run, anchor=""):
        firefox.navigate(write_reports(run, tmp_path).as_uri() + anchor)
        return lambda selector: firefox.find_element(By.CSS_SELECTOR, selector)

    return visit


def comes_into_view(firefox, selector):
    return Wait(firefox, timeout=10).until(lambda _: firefox.execute_script(IN_VIEW, [selector]))


def test_links_unfold_their_check_and_back_returns_after_a_search(run, firefox, visit):
    checks = tuple(replace(run.checks[0], name=f"case-{index}", section="") for index in range(60))
    find = visit(RunResult("Many", checks), "#check-case-50")
    assert comes_into_view(firefox, "#check-case-50 .frame")
    find("#check-case-2 .anchor").click()
    assert comes_into_view(firefox, "#check-case-2 .frame")
    find("#filter input").send_keys("case-40")
    assert not find("#check-case-50").is_displayed()
    firefox.go_back()
    assert comes_into_view(firefox, "#check-case-50 .frame")


def test_what_is_copied_can_be_pasted(run, firefox, visit):
    find = visit(RunResult("One", (replace(run.checks[2], tables=run.checks[1].tables),)))
    firefox.execute_script("document.body.append(document.createElement('textarea'))")

    def pasted_after(button):
        find(button).click()
        find("textarea").clear()
        find("textarea").send_keys(Keys.CONTROL, "v")
        return find("textarea").get_property("value")

    assert pasted_after(".replay + .tools button") == run.checks[2].replay
    assert (
        pasted_after("figure.table .tools button").splitlines()[2] == "σ² exact,1.5475705384615,0.446745,-9.04996e-05"
    )


def test_print_has_the_differences_that_the_screen_folds(run, firefox, visit):
    def pages(count):
        findings = tuple(Finding(f"theta[{index}]", "Too high.") for index in range(count))
        find = visit(RunResult("One", (replace(run.checks[2], findings=findings),)))
        pdf = base64.b64decode(firefox._send_message("WebDriver:Print", {}, key="value"))
        assert not find("details.rest").get_property("open")
        streams = re.findall(rb"/ObjStm.*?stream\r?\n(.*?)endstream", pdf, re.DOTALL)
        objects = pdf + b"".join(zlib.decompressobj().decompress(stream) for stream in streams)
        return len(re.findall(rb"/Type\s*/Page\b", objects))

    assert pages(150) >= pages(10) + 2
