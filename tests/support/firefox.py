"""A real Firefox, driven by Selenium, as Playwright can only drive a patched build of its own.

Tests in e2e/ get the fixture `firefox` from their conftest.
"""

import os
import shutil
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from support.browser import DESKTOP
from support.services import missing


class Firefox(webdriver.Firefox):
    def until(self, condition):
        """The first true value of a function, which may meet a page that is being redrawn."""
        ignored = NoSuchElementException, StaleElementReferenceException
        return WebDriverWait(self, 30, 0.05, ignored).until(lambda _: condition())

    def all(self, selector):
        return self.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.until(lambda: self.find_element(By.CSS_SELECTOR, selector))

    def wait_for_text(self, text, selector="main"):
        self.until(lambda: text in self.one(selector).text)


@contextmanager
def open_firefox(time_zone="UTC"):
    """With a fresh profile, reduced motion, and trust in the tests' own certificates."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    driver = shutil.which("geckodriver")
    if not (program and driver):
        missing("Firefox or geckodriver is not installed")
    options = webdriver.FirefoxOptions()
    options.binary_location, options.accept_insecure_certs = program, True
    options.add_argument("--headless")
    options.set_preference("ui.prefersReducedMotion", 1)
    service = webdriver.FirefoxService(driver, env={**os.environ, "TZ": time_zone})
    with Firefox(options=options, service=service) as firefox:
        firefox.set_window_size(**DESKTOP)
        yield firefox


@pytest.fixture
def firefox():
    with open_firefox() as firefox:
        yield firefox
