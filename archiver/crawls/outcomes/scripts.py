"""What a site's counts say about the pages that need a browser."""

from collections.abc import Iterator

from archiver.crawls.outcomes.counts import Counts, under
from archiver.frontier import render_notes as renders
from archiver.terminal import counted
from archiver.web.pages.walls import SHELL

TURN_ON = "Harvest the site again with -a render=auto, or with `auto` in the seed's `render` column."
INSTALL = (
    "Install Chromium, on Debian with `sudo apt install chromium-headless-shell`, and run `archiver patch`."
)
RETRY = "Run `archiver patch`. If that fails too, `archiver why` on such a page gives the cause."
RAISE = (
    "Raise the ARCHIVER_RENDER_ limit that `archiver why` names for such a page, and run `archiver patch`."
)
ASK = (
    "`archiver qa` lists what was refused. Ask the owner, or set the seed's `robots` column to `ignore` "
    "where your mandate allows, and harvest the site again."
)
LOOK = "Open it in a browser. If it shows anything there, capture it with another tool."


class Scripts:
    def __init__(self, counts: Counts) -> None:
        self._renders, shells = under(counts, "render/"), int(counts.get(f"sign/{SHELL}", 0))
        self.filled = min(self.count(renders.FILLED), shells)
        self.unfilled = shells - self.filled
        self.is_notable = bool(self._renders.keys() - {renders.DONE, renders.GAINED, renders.PASSED_OVER})

    def count(self, name: str) -> int:
        return max(self._renders.get(name, 0), 0)

    @property
    def next_step(self) -> str:
        """For shells that are not filled."""
        return next((step for _, step in self.faults()), LOOK if self.count(renders.DONE) else TURN_ON)

    def faults(self) -> Iterator[tuple[str, str]]:
        """A finding and its next step, for pages that needed a browser and did not get their due."""
        empty = f"Scripts must run to fill {counted(self.unfilled, 'page')}"
        if self.unfilled and self.count(renders.NO_BROWSER):
            yield f"{empty}, and Chromium is missing or does not start.", INSTALL
        if n := self.count(renders.FAILED):
            yield f"The browser failed on {counted(n, 'page')}.", RETRY
        if n := self.count(renders.CUT):
            yield f"A limit stopped the scripts of {counted(n, 'page')} before they were done.", RAISE
        if n := self.count(renders.NO_DATA):
            yield f"The scripts of {counted(n, 'page')} could not get their data, and showed nothing.", ASK
        if self.unfilled and not self.count(renders.DONE):
            yield f"{empty}, and rendering was off.", TURN_ON
        if self.unfilled:
            yield f"{counted(self.unfilled, 'page')} stayed empty in the browser.", LOOK

    def asides(self) -> list[str]:
        return ["no scripts were run, as Chromium is missing or does not start"] * bool(
            self.count(renders.NO_BROWSER)
        )
