"""Fixtures for Chromium, kept to this host."""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "these tests need Chromium on PATH; on Debian, `apt-get install chromium`"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def open_page(browser):
    """Each page is another person's. A request elsewhere, a dialog or a breach of policy fails the test."""
    faults = []

    def opened(**options):
        context = stack.enter_context(browser.new_context(color_scheme="null", **options))
        context.set_default_timeout(PATIENCE_MS)
        context.route(
            lambda url: not url.startswith(("http://127.0.0.1:", "file:")),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        page = context.new_page()
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        return page

    with ExitStack() as stack:
        yield opened
    assert faults == []
