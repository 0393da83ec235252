"""Someone who uses the web app in Chromium, by the words on its screens.

With ARCHIVER_SCREENS=FOLDER, a picture of each screen that is inspected is saved there.
"""

import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Error, expect

from support.app import PASSWORD, until
from support.npm import built

AXE = Path(__file__).parents[1] / "ui" / "axe"
WIDE, NARROW = 1280, 360
PATIENCE = 90  # seconds
FAULTS = """async () => {
  const options = {iframes: false, resultTypes: ["violations"], rules: {"target-size": {enabled: true}}};
  const {violations} = await axe.run(options);
  const found = violations.filter(({impact}) => ["serious", "critical"].includes(impact));
  const faults = found.map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 160)}`);
  if (document.documentElement.scrollWidth > innerWidth) faults.push("it is wider than the window");
  return faults;
}"""


class Person:
    """`trouble` has the console's errors and requests to other hosts. `faults` has what axe-core found."""

    def __init__(self, browser, origin, **options):
        self.origin, self.trouble, self.faults = origin, [], []
        self.context = browser.new_context(
            base_url=origin, viewport={"width": WIDE, "height": 800}, **options
        )
        self.context.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        self.context.on("request", self._check_host)
        self.context.on("weberror", lambda error: self.trouble.append(str(error.error)))
        self.context.on("console", self._check_message)
        self.page = self.context.new_page()

    def _check_host(self, request):
        if not re.fullmatch(r"|127\.0\.0\.1|localhost", urlsplit(request.url).hostname or ""):
            self.trouble.append(f"a request for {request.url}")

    def _check_message(self, message):
        if message.type == "error":
            self.trouble.append(f"{message.text} ({message.location['url']})")

    def log_in(self, name):
        self.page.goto("/login/")
        self.page.fill("[name=username]", name)
        self.page.fill("[name=password]", PASSWORD)
        self.page.keyboard.press("Enter")
        self.page.wait_for_url(lambda url: "/login/" not in url)
        return self

    def go(self, words):
        """By the main menu."""
        self.page.locator(".top").get_by_role("link", name=words).click()
        self.page.wait_for_load_state()

    def press(self, words):
        """The first button or link with these words."""
        main = self.page.locator("main")
        main.get_by_role("button", name=words).or_(main.get_by_role("link", name=words)).first.click()
        self.page.wait_for_load_state()

    def sees(self, words):
        """Waits for them, without reloading the page."""
        self.page.locator("main").get_by_text(words).first.wait_for()

    def waits_until(self, condition):
        until(lambda: self.page.wait_for_timeout(1) or condition(), PATIENCE)  # lets its events arrive

    def replayed(self, words):
        """The frames that show an archived page with these words."""
        with suppress(Error):  # a frame that is just being replaced
            return [frame for frame in self.page.frames[1:] if frame.get_by_text(words).count()]
        return []

    def inspect(self, name):
        """Wide in the light colours, and narrow in the dark ones."""
        self.page.evaluate((built(AXE) / "node_modules/axe-core/axe.min.js").read_text() + ";0")
        for width, colours in ((NARROW, "dark"), (WIDE, "light")):
            self.page.set_viewport_size({"width": width, "height": 800})
            self.page.emulate_media(color_scheme=colours)
            self.faults += [f"{name} at {width} px: {fault}" for fault in self.page.evaluate(FAULTS)]
            if folder := os.environ.get("ARCHIVER_SCREENS"):
                self.page.screenshot(path=Path(folder, f"{name}-{width}.png"), full_page=True)
