"""The report in Debian's Chromium. scripts/check-browser runs this with no network."""

import base64
import os
import socket
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

HOSTILE = "=</title></svg><img src=x onerror=alert(1)>'../"


@pytest.fixture(scope="module")
def browser():
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == [], "run scripts/check-browser"
    options = webdriver.ChromeOptions()
    for flag in ("--headless=new", "--no-sandbox", "--disable-gpu"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as driver:
        yield driver


@pytest.fixture
def page(shell, browser):
    """A comparison of three codelets, in which `blur` has become slower on cuda0."""
    for label, slowness in ((HOSTILE, 1), ("new", 1.3)):
        rows = [
            (codelet, device, process, n, time_us * (1 + process / 1000))
            for codelet in ("blur", "triad", HOSTILE)
            for n in (1000 << i for i in range(10))
            for device, time_us in (
                ("cpu", n / 100),
                ("cuda0", (80 + n / 1e4) * (slowness if codelet == "blur" else 1)),
            )
            for process in range(8)
        ]
        shell.import_times(rows, "--label", label)
    shell.run("perfcal", "report", "-o", "report.html")
    emulate(browser)
    browser.get((shell.folder / "report.html").as_uri())
    yield browser
    assert browser.get_log("browser") == []


def emulate(browser, width=1200, scheme="light", media="screen", scripts=True):
    metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media, "features": features})
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})


def shown(page, selector):
    return [each for each in page.find_elements(By.CSS_SELECTOR, selector) if each.is_displayed()]


def hover(page, element):
    page.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    ActionChains(page).pause(0.3).move_to_element(element).perform()


def test_hover_shows_a_marks_values(page):
    assert not shown(page, "#tip")
    hover(page, shown(page, "#codelets [data-codelet=triad] .chart .series use")[9])
    assert "on cpu\nn=512000\n5.14 ms" in shown(page, "#tip")[0].text
    hover(page, shown(page, "#codelets [data-codelet=triad] tbody tr")[1])
    assert not shown(page, "#tip")
    assert [each.get_attribute("class").split()[1] for each in shown(page, ".dimmed")] == ["c0", "c0"]


def test_the_filter_finds_a_codelet(page):
    box = page.find_element(By.ID, "filter")
    box.send_keys("BLU")
    assert {each.get_attribute("data-codelet") for each in shown(page, "[data-codelet]")} == {"blur"}
    box.send_keys("x")
    assert shown(page, "#no-match") and not shown(page, "article")
    box.send_keys("\b" * 4)
    assert len(shown(page, "#codelets article")) == 3


def test_names_stay_text(page):
    assert not page.find_elements(By.TAG_NAME, "img")
    assert HOSTILE in page.find_element(By.ID, "verdict").text
    assert HOSTILE in [each.text for each in shown(page, "#codelets h3")]


def test_plots_show_without_scripts(page):
    emulate(page, scripts=False)
    page.refresh()
    assert len(shown(page, "#codelets .chart")) == 4
    assert not shown(page, "#filter")


@pytest.mark.parametrize(
    ("width", "scheme", "media", "is_dark"),
    [
        (1200, "light", "screen", False),
        (1200, "dark", "screen", True),
        (360, "light", "screen", False),
        (750, "dark", "print", False),
    ],
)
def test_it_fits_each_medium(page, width, scheme, media, is_dark):
    emulate(page, width, scheme, media)
    assert page.execute_script("return document.documentElement.scrollWidth") <= width
    paper = page.find_element(By.TAG_NAME, "body").value_of_css_property("background-color")
    assert (paper != "rgba(255, 255, 255, 1)") == is_dark
    if folder := os.environ.get("SCREENSHOTS"):
        picture = page.execute_cdp_cmd("Page.captureScreenshot", {"captureBeyondViewport": True})["data"]
        (Path(folder) / f"{width}-{scheme}-{media}.png").write_bytes(base64.b64decode(picture))
