"""Headless Chromium and Firefox that talk to loopback alone."""

import io
import os
import shutil

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.common import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

CHROMIUM_FLAGS = (
    *("--headless", "--no-first-run", "--disable-quic", "--disable-sync", "--disable-component-update"),
    *("--disable-background-networking", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *("--use-angle=swiftshader", "--enable-unsafe-swiftshader"),
)
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "extensions.update.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
}


class Conveniences:
    def one(self, selector):
        return self.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector):
        return self.find_elements(By.CSS_SELECTOR, selector)

    def link(self, words):
        return self.find_element(By.PARTIAL_LINK_TEXT, words)

    def until(self, condition):
        """A page's elements are there before its scripts have run, so that is waited for too."""
        wait = WebDriverWait(self, 60, 0.1, [NoSuchElementException, StaleElementReferenceException])
        found = wait.until(lambda _: condition())
        wait.until(lambda _: self.execute_script("return document.readyState") == "complete")
        return found

    def shows(self, selector, words=""):
        self.until(lambda: words in self.one(selector).text)

    def picture(self, scene):
        """The viewer's pixels, once it shows something."""
        box = self.one(f"[data-scene={scene}]")
        self.execute_script("arguments[0].scrollIntoView()", box)
        self.until(lambda: box.get_attribute("data-state") in ("drawn", "failed"))
        assert box.get_attribute("data-state") != "failed", box.text

        def pixels():
            return np.asarray(Image.open(io.BytesIO(box.screenshot_as_png)).convert("RGB")).astype(int)

        self.until(lambda: (pixels().min(axis=2) < 200).mean() > 0.03)
        return pixels()


class Chromium(Conveniences, webdriver.Chrome):
    def __init__(self, downloads):
        options = _options(webdriver.ChromeOptions(), "chromium")
        for flag in CHROMIUM_FLAGS + ("--no-sandbox",) * (os.geteuid() == 0):
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        super().__init__(options, webdriver.ChromeService(_program("chromedriver")))


class Firefox(Conveniences, webdriver.Firefox):
    def __init__(self, downloads):
        options = _options(webdriver.FirefoxOptions(), "firefox-esr")
        options.add_argument("--headless")
        for name, value in (FIREFOX_PREFERENCES | {"browser.download.dir": str(downloads)}).items():
            options.set_preference(name, value)
        super().__init__(options, webdriver.FirefoxService(_program("geckodriver")))


def _options(options, program):
    options.binary_location = _program(program)
    options.accept_insecure_certs = True  # the TLS proxy's, which a test makes
    return options


def _program(name):
    """Given the paths of a browser and its driver, Selenium downloads nothing."""
    return shutil.which(name) or pytest.skip(f"needs {name} on PATH")
