"""A real browser on a page of ours, which must make no request and log no error."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a file. Keywords are those of a browser context."""
    pages, visited, requests, errors = [], set(), [], []

    def go(path, **context):
        pages.append(page := browser.new_page(**context))
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        visited.add(path.as_uri())
        page.goto(path.as_uri(), timeout=120_000)
        return page

    yield go
    for page in pages:
        page.close()
    assert {url.partition("#")[0] for url in requests if not url.startswith("data:")} == visited
    assert errors == []
