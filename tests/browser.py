"""Headless Chromium for tests. Import the fixtures: `from browser import chromium, tab`."""

import shutil
from contextlib import contextmanager

import pytest

_QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


class Tab:
    """A Playwright page, with every address that it asked for and every error that it had."""

    def __init__(self, page):
        self.page, self.requests, self.errors = page, [], []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("dialog", lambda dialog: (self.errors.append(f"dialog: {dialog.message}"), dialog.dismiss()))


@contextmanager
def launched():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def chromium():
    """One for each module: Playwright's event loop cannot run twice in a thread."""
    with launched() as browser:
        yield browser


@pytest.fixture
def tab(chromium):
    with chromium.new_context(viewport={"width": 1200, "height": 900}) as context:
        yield Tab(context.new_page())
