"""A curator's morning in headless Chromium, against `ppiscale dashboard` itself."""

import functools
import http.server
import io
import json
import os
import re
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest
from dashboard.stores import HOSTILE, WRONG
from PIL import Image
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

FLAGS = """--headless --no-first-run --disable-quic --disable-background-networking --disable-component-update
    --disable-sync --use-angle=swiftshader --enable-unsafe-swiftshader --window-size=1366,900"""


class Browser(webdriver.Chrome):
    def one(self, selector):
        return self.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector):
        return self.find_elements(By.CSS_SELECTOR, selector)

    def until(self, condition):
        WebDriverWait(self, 120, 0.1, [StaleElementReferenceException]).until(lambda _: condition())

    def picture(self, scene):
        """The viewer's pixels, once it shows something."""
        box = self.one(f"[data-scene={scene}]")
        self.execute_script("arguments[0].scrollIntoView()", box)
        self.until(lambda: box.get_attribute("data-state") in ("drawn", "failed"))
        assert box.get_attribute("data-state") == "drawn", box.text

        def pixels():
            return np.asarray(Image.open(io.BytesIO(box.screenshot_as_png)).convert("RGB")).astype(int)

        self.until(lambda: (pixels().min(axis=2) < 200).mean() > 0.03)
        return pixels()


@pytest.fixture(scope="module")
def chromium():
    driver = shutil.which("chromedriver")
    if not driver:
        pytest.skip("needs Chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with Browser(options, Service(driver)) as browser:
        yield browser


@pytest.fixture(scope="module")
def served(built, tmp_path_factory):
    """The dashboard's address, and its store."""
    store = shutil.copytree(built / "store", tmp_path_factory.mktemp("served") / "store")
    command = [sys.executable, "-m", "ppiscale", "dashboard", "--store", store, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0], store
        finally:
            server.terminate()
        assert server.stdout.read().strip() == ""


@pytest.fixture
def browser(chromium, served):
    """At the overview. Afterwards: no console error, and no request to anywhere else."""
    chromium.get(served[0])
    for log in "browser", "performance":
        chromium.get_log(log)
    yield chromium
    assert [line for line in chromium.get_log("browser") if line["level"] == "SEVERE"] == []
    events = [json.loads(line["message"])["message"] for line in chromium.get_log("performance")]
    urls = [
        event["params"]["request"]["url"]
        for event in events
        if event["method"] == "Network.requestWillBeSent"
    ]
    assert urls
    assert [url for url in urls if not url.startswith((f"{served[0]}/", "data:"))] == []


def test_find_inspect_and_dismiss_a_flag(browser):
    browser.one("#search").send_keys("enolase", Keys.ENTER)
    browser.until(lambda: browser.all("#others"))
    assert browser.one("#total").text == "1"
    Select(browser.one("[name=kind]")).select_by_visible_text(browser.one("#flags .tag").text)
    browser.until(lambda: "kind=" in browser.current_url and browser.all("#flags a"))
    browser.one("#flags a").click()
    browser.until(lambda: browser.all("#review"))
    assert HOSTILE in browser.one("h1").text

    deposited, suggested = browser.picture("assembly"), browser.picture("candidate")
    for picture in deposited, suggested:  # one blue chain and one orange
        assert (picture[..., 2] - picture[..., 0] > 60).mean() > 0.005
        assert (picture[..., 0] - picture[..., 2] > 60).mean() > 0.005
    assert deposited.shape != suggested.shape or (deposited != suggested).mean() > 0.03

    browser.one("#review textarea").send_keys(HOSTILE)
    browser.execute_script("window.neverLeft = true")
    browser.picture("interface")
    browser.find_element(By.LINK_TEXT, "BindML score").click()
    browser.until(lambda: "colour=site" in browser.current_url)

    def purple():
        red, green, blue = np.moveaxis(browser.picture("interface"), 2, 0)
        return ((red - green > 20) & (blue - green > 20)).mean() > 0.001

    browser.until(purple)
    browser.all("#interfaces [data-row-link]")[1].click()
    browser.until(lambda: browser.one("#interface h2").text.startswith("Interface 2"))

    browser.one("button.dismiss").click()
    browser.until(lambda: browser.one("#status").text == "dismissed")
    assert browser.execute_script("return window.neverLeft")
    browser.refresh()
    assert browser.one("#status").text == "dismissed"
    assert browser.one(".note").text == HOSTILE
    assert browser.one("#interface h2").text.startswith("Interface 2")
    browser.find_element(By.LINK_TEXT, "Flags").click()
    browser.until(lambda: browser.all("#total"))
    assert WRONG not in browser.page_source


def test_move_a_threshold_and_run_sql(browser):
    browser.find_element(By.LINK_TEXT, "Thresholds").click()
    before = int(browser.one("#all-flags b").text)
    browser.one("[type=range][aria-label=flag]").send_keys(Keys.HOME)
    browser.until(lambda: int(browser.one("#all-flags b").text) > before)
    assert "flag=0&" in browser.current_url

    browser.find_element(By.LINK_TEXT, "SQL").click()
    browser.find_element(By.LINK_TEXT, "One entry's interfaces").click()
    browser.one("#query textarea").send_keys(Keys.CONTROL, Keys.ENTER)
    browser.until(lambda: browser.all("#result"))
    assert browser.one("#result tbody tr").text.startswith("1 A B x,y,z")


def test_no_page_scrolls_sideways_on_a_phone(browser, served):
    metrics = {"width": 380, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    try:
        for page in "/", "/flags?min=0", "/thresholds", "/sql", "/entry/3jqh":
            browser.get(served[0] + page)
            assert browser.execute_script("return document.documentElement.scrollWidth") <= 380, page
    finally:
        browser.get(served[0])
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_a_form_on_another_site_is_refused(chromium, served, client, tmp_path):
    address, store = served
    annotation = re.search(r'name="annotation" value="(\w+)"', client.get("/entry/3jqh").text)[1]
    (tmp_path / "index.html").write_text(
        f"<form method=post action={address}/entry/3jqh><input name=assembly value=1>"
        f"<input name=annotation value={annotation}><button name=decision value=dismissed>Go</button></form>"
    )
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    before = set(store.rglob("*"))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        chromium.get(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
    chromium.one("button").click()
    chromium.until(lambda: chromium.all("#problem"))
    assert "Another web page" in chromium.one("#problem").text
    assert set(store.rglob("*")) == before
