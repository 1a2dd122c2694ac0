"""A real server and Chromium. Every test also checks that no request left localhost and no script failed."""

import os
import shutil
from urllib.parse import urlparse

import pytest

from benchmarks.driving import Tab, serving


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Browser tests need Chromium on PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def server(browser):
    with serving() as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """visit("/risk?k=2") opens a new visitor's tab, waits for its charts, and returns a `Tab`."""
    contexts, hosts, errors = [], set(), []

    def open_tab(link="/", at=server, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options))
        page = contexts[-1].new_page()
        page.on("request", lambda request: hosts.add(urlparse(request.url).hostname))
        page.on("websocket", lambda socket: hosts.add(urlparse(socket.url).hostname))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(at.address + link)
        return Tab(page).settle()

    yield open_tab
    for context in contexts:
        context.close()
    assert hosts <= {"localhost", None}
    assert not errors
