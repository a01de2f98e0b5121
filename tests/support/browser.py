"""A real Chromium, with pages that fail their test on a console error or a CSP violation.

Tests in e2e/ get the fixtures `browser` and `page` from their conftest.
"""

import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from support.services import missing

DESKTOP = {"width": 1366, "height": 850}
PHONE = {"width": 375, "height": 740}
SMALL_SCREENS = [{"width": w, "height": h} for w, h in [(844, 390), (667, 375), (320, 568)]]

expect.set_options(timeout=30_000)  # the default is too short for a busy machine


# Playwright's event loop must not outlive the module, or it would break other tests' asyncio.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or missing("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def open_page(browser, **options):
    """A page in a fresh profile. A test that provokes an error takes it out of `page.problems`."""
    with browser.new_context(**{"viewport": DESKTOP, **options}) as context:
        page = context.new_page()
        problems = page.problems = []
        # Chromium reports CSP violations and failed requests as console errors.
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        yield page
        assert not problems, problems


@pytest.fixture
def page(browser):
    with open_page(browser, reduced_motion="reduce") as page:
        yield page


def assert_accessible(page):
    # Preloading would fetch the style sheets again, which a page from file:// may not do.
    options = {"resultTypes": ["violations"], "preload": False}
    violations = Axe().run(page, options=options).response["violations"]
    serious = [
        (violation["id"], node["html"], node["failureSummary"])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    assert not serious, serious


def assert_fits_the_window(page):
    assert page.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0


def assert_on_screen(page, selector):
    """Each of these elements can be seen whole, without scrolling the page or a part of it."""
    elements = page.locator(selector).all()
    assert elements
    for element in elements:
        expect(element).to_be_in_viewport(ratio=0.99, timeout=5000)
