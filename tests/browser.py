"""Real Chromium for tests, and the rule for tests that need a program which may be missing."""

import os
import shutil
from importlib.util import find_spec

import pytest

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")
# Without these, Chromium calls its makers at every start.
CHROMIUM_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


def require(is_present, what):
    """Skip where something is missing; in CI, which must run everything, fail."""
    if is_present:
        return
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(f"{what} is not installed, and CI must not skip this test", pytrace=False)
    pytest.skip(f"{what} is not installed")


def find_chromium():
    """The program that the variable CHROMIUM names, or else the first of the usual names on PATH."""
    names = [os.environ["CHROMIUM"]] if "CHROMIUM" in os.environ else CHROMIUM_NAMES
    return next(filter(None, map(shutil.which, names)), None)


def launch_chromium(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(), args=list(CHROMIUM_FLAGS))


# Playwright keeps an event loop running in this thread, so it ends with the module and leaves other tests alone.
@pytest.fixture(scope="module")
def browser():
    require(find_chromium(), "Chromium")
    require(find_spec("playwright"), "Playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A fresh Playwright page, 1280 by 900. An uncaught error in its scripts fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    fresh = context.new_page()
    errors = []
    fresh.on("pageerror", errors.append)
    yield fresh
    context.close()
    assert not errors
