"""The order of a visitor's actions, and their bounds."""

from collections import Counter

from archiver.browser.behaviours.consent import pass_banner
from archiver.browser.behaviours.page import Page
from archiver.browser.behaviours.scripts import call
from archiver.web.rendering import TIME_LIMIT

RESERVE = 3  # seconds, for the browser to take the page's links, text and picture
TIME_SHARE = 0.7  # the most that one kind may take, so that an endless list leaves time for the tabs
SCROLLS, PRESSES = ("scroll", "list"), ("more", "fold", "next", "tab")  # "list": it grew at its end


async def act(page: Page, most_steps: int) -> list[str]:
    """Takes `most_steps` of each kind. Returns notes for the log: what was done, and what cut it short."""
    notes = await pass_banner(page, RESERVE)
    visit = _Visit(page, most_steps)
    await visit.explore()
    if visit.steps and not notes and (notes := await pass_banner(page, RESERVE)):  # a banner that came late
        if visit.has_kept_view:
            await page.keep_view()
        await visit.explore()
    return notes + visit.notes()


class _Visit:
    def __init__(self, page: Page, most_steps: int) -> None:
        self.page, self.most_steps = page, most_steps
        self.steps: Counter[str] = Counter()
        self.seconds = dict.fromkeys(
            SCROLLS + PRESSES, page.seconds_left() * TIME_SHARE
        )  # left for each kind
        self.stopped: list[str] = []
        self.is_out_of_time = self.has_kept_view = False

    async def explore(self) -> None:
        """Every frame, also those that appear meanwhile."""
        done: set[str] = set()
        while frame := next((each for each in await self.page.frames() if each not in done), None):
            done.add(frame)
            while await self._step(frame):
                pass
        await self._restore()
        if self.steps["tab"]:
            await self.page.settle()  # the first tab may load again

    async def _restore(self) -> None:
        for frame in reversed(await self.page.frames()) if self.steps else ():
            await call(self.page, frame, "restore")

    async def _step(self, frame: str) -> bool:
        left = self.page.seconds_left()
        if left < RESERVE:
            self.is_out_of_time = True
            return False
        if not (kind := await call(self.page, frame, "step", self.stopped)):
            return False
        if kind == "view":
            if not (self.has_kept_view or self.steps["tab"]):  # a later tab is not in the picture
                await self._restore()
                await self.page.keep_view()
                self.has_kept_view = True
            return True
        await self.page.settle()
        self.steps[kind] += 1
        if kind in self.seconds:
            self.seconds[kind] -= left - self.page.seconds_left()
            if self.seconds[kind] < 0 or (kind != "scroll" and self.steps[kind] >= self.most_steps):
                self.stopped.append(kind)
        return True

    def notes(self) -> list[str]:
        notes = [f"pressed-{kind}:{self.steps[kind]}" for kind in PRESSES if self.steps[kind]]
        notes += sorted({"scroll-limit" if kind in SCROLLS else "press-limit" for kind in self.stopped})
        return [*notes, TIME_LIMIT] if self.is_out_of_time else notes
