"""Headless Chromium, for pages that must work from a file and load nothing else."""

from contextlib import contextmanager

from archiver.browser import find_chromium
from support.programs import need_chromium

PROGRAM = find_chromium()
NO_NETWORK = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@contextmanager
def chromium():
    need_chromium()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=PROGRAM, args=NO_NETWORK)
        yield browser
        browser.close()


@contextmanager
def opened(browser, path, width=1280):
    """The page. On leaving, there has been no error, dialog or request for anything else."""
    page, trouble = browser.new_page(viewport={"width": width, "height": 900}), []
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url != path.as_uri() and trouble.append(request.url))
    page.goto(path.as_uri())
    yield page
    page.close()
    assert trouble == []
